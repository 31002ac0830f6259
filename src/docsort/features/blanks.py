"""Telling the blank back of a sheet from a page that bears anything at all."""

from collections.abc import Callable

from docsort.reading.page import Page


def is_blank(page: Page, front: Callable[[], Page | None]) -> bool:
    return page.layout is None and float(page.raster.reduced(8)[0].mean()) > 128
