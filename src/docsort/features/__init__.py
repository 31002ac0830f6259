"""Measures pages: their look, text, codes and marks. It knows nothing of types."""
