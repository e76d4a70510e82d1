"""The application: command line and Studio window."""
