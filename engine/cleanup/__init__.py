"""Repairs to generated motion."""
