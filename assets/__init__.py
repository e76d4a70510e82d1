"""Data only: the shipped weights, their model card and the planner's prompt."""
