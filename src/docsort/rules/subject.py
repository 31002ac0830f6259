"""A document whose characteristics are measured when they are asked for."""

from collections.abc import Iterator

from docsort.features.blanks import printed_pages
from docsort.names import counted
from docsort.reading.document import Document
from docsort.reading.page import Page
from docsort.rules import characteristics as kinds
from docsort.rules import measuring, user_code
from docsort.rules.measuring import ENOUGH, Measured
from docsort.rules.patterns import Search
from docsort.rules.view import View

# How far "any" page, and the search for one that is not blank, go. So many pages are kept, at about 10 MB
# each, and reading them all in full stays well within the time limit for a file.
MAX_PAGES = 10


class Subject:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._views: dict[int, View] = {}

    def pages(self) -> Iterator[Page]:
        """Every page. The first few are shared with the rules, so each is decoded and read once."""
        for number in range(1, len(self._document) + 1):
            shared = number <= MAX_PAGES or number in self._views
            yield self._view(number).page if shared else self._document.page(number)

    def measure(self, name: str, characteristic: kinds.Characteristic) -> Measured:
        count = len(self._document)
        length = counted(count, "page")
        if isinstance(characteristic, kinds.PageCount):
            least, most = characteristic.page_count
            return Measured(float(least <= count <= most), length)
        assert isinstance(characteristic, kinds.OnPage)
        search, found = Search(name), {}
        for view in self._chosen(characteristic):
            found[view.page.number] = measured = self._on_page(name, characteristic, view, search)
            if measured.value >= ENOUGH:
                break
        if not found:
            return Measured(0.0, f"only {length}")
        number = max(found, key=lambda number: found[number].value)
        value, note = found[number]
        if value == 0 and len(found) > 1:
            return Measured(0.0, f"not found on pages {min(found)} to {max(found)} of {count}")
        return Measured(value, f"{note} on page {number}")

    def _view(self, number: int) -> View:
        if number not in self._views:
            self._views[number] = View(self._document.page(number))
        return self._views[number]

    def _chosen(self, wanted: kinds.OnPage) -> Iterator[View]:
        numbers = range(1, len(self._document) + 1)
        if isinstance(wanted.page, int):
            yield from map(self._view, numbers[wanted.page - 1 : wanted.page])
            return
        order = (numbers[::-1] if wanted.page == "last" else numbers)[:MAX_PAGES]
        if wanted.page == "any" or len(order) == 1:
            yield from map(self._view, order)
            return
        printed = next(printed_pages(self._view(number).page for number in order), None)
        searched = order[: order.index(printed.number) + 1] if printed else order
        # A page that holds only a small mark counts as blank, so marks are looked for on those too.
        is_mark = isinstance(wanted, kinds.Barcode | kinds.HasLogo)
        yield from map(self._view, searched if is_mark else searched[-1:])

    def _on_page(self, name: str, wanted: kinds.OnPage, view: View, search: Search) -> Measured:
        match wanted:
            case kinds.Words():
                return measuring.words(wanted, view)
            case kinds.Regex():
                return measuring.regex(wanted, view, search)
            case kinds.Barcode():
                return measuring.barcode(wanted, view, search)
            case kinds.FontSize():
                return measuring.font_size(wanted, view)
            case kinds.PageSize():
                return measuring.page_size(wanted, view)
            case kinds.HasLogo():
                value = wanted.picture(name).find(view.page.raster, view.area(wanted.region))
                return Measured(value, "seen" if value >= 0.5 else "not seen")
        assert isinstance(wanted, kinds.Python)
        value = user_code.call(name, wanted, user_code.Excerpt(view, wanted.region, len(self._document)))
        return Measured(value, f"returned {value:.2g}")
