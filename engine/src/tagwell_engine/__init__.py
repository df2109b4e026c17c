"""The store, search, contexts, the timeline and the graph. Use them through `import tagwell`."""
