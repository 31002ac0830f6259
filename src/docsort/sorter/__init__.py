"""Classifies documents with a model, teaches it, and audits what was filed."""
