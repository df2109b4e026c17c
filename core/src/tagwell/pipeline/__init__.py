"""The plugin host: profiles, and finding, checking and calling the plugins that they name."""
