"""From hits to memory: a block of evidence for a prompt, and the records that a new one repeats."""
