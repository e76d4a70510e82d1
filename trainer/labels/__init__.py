"""Timed step labels made from the motion, and their wording."""
