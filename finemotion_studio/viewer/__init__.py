"""Drawing figures with OpenGL."""
