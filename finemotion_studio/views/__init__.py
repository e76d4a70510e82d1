"""Qt widgets. Each is handed its model and subscribes to it."""
