"""`Memory.sync`: making a memory mirror folders of notes."""
