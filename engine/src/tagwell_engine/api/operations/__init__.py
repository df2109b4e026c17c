"""The methods of `Memory`, a module to each job. Each documents an operation and hands it on.

Modules that a search does not need are imported where they are used, to keep start-up short.
"""
