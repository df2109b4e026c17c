"""What is derived from the records, and can be built again."""

# Raising this rebuilds each store's indexes when it is next opened. It is not the store's format.
VERSION = 4
