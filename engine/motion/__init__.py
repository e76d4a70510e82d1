"""Motion maths on NumPy arrays: metres, seconds, Y up, facing +Z, left is +X."""
