"""A profile's plugins at work: on records, on queries and times, and in other processes."""
