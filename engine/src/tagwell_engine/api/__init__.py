"""The classes that programs hold: a store, a namespace of it, and their async twins."""
