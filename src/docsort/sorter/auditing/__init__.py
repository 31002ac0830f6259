"""Spot checks of what was filed, and the thresholds that they raise."""
