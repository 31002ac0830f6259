"""Finds and reads the lines of text on a page, with a built-in OCR engine or one that you register."""

from docsort.ocr.engine import load, register
from docsort.ocr.protocol import Detector, Engine, LineText, Recogniser

__all__ = ["Detector", "Engine", "LineText", "Recogniser", "load", "register"]
