"""The data: current versions, history, supersessions and purges."""
