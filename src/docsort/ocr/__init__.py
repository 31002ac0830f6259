"""Pixels to lines of text: the detector, and the engines that read a line."""
