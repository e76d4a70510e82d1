"""The rating panel, and the windows of a study's organiser."""
