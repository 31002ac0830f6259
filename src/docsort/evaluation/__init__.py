"""Measures docsort on labelled documents, and reports the scores."""
