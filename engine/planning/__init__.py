"""Planners, which turn one sentence into a list of named steps."""
