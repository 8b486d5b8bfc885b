"""What the plugin's fixtures use. The plugin's entry point is `wellworn._pytest`, which imports these late."""
