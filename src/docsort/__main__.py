"""Runs the command for `python -m docsort`."""

from docsort.cli import main

main()
