"""Invented documents, drawn from a seed and degraded like real scans."""

from docsort.demo.folder import write_demo
from docsort.demo.kinds import TAUGHT, UNTAUGHT, draw_pdf, draw_scan
from docsort.demo.scanner import scan
from docsort.demo.sheet import Sheet, to_pdf

__all__ = ["TAUGHT", "UNTAUGHT", "Sheet", "draw_pdf", "draw_scan", "scan", "to_pdf", "write_demo"]
