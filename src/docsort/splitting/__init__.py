"""Cutting a batch, with its pages spread over the workers."""
