"""Blind human evaluation: a study's design, its file, and the figures that come of its answers."""

SUFFIX = ".fmstudy"
