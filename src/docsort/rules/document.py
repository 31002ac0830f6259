"""Measures characteristics on a document, on the pages that each one chooses."""

from collections.abc import Iterator

from docsort.features.blanks import printed_pages
from docsort.names import counted
from docsort.reading.document import Document
from docsort.reading.page import Page
from docsort.rules import characteristics as kinds
from docsort.rules import measuring, user_code
from docsort.rules.measuring import STOP_SEARCH_VALUE, Measured
from docsort.rules.page_content import PageContent
from docsort.rules.patterns import TimedSearch

# How far "any" page, and the search for one that is not blank, go. So many pages are kept, at about 10 MB
# each, and reading them all in full stays well within the time limit for a file.
MAX_PAGES = 10


class DocumentMeasurer:
    """Measures characteristics on one document, and keeps the pages that it has read."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._contents: dict[int, PageContent] = {}

    def pages(self) -> Iterator[Page]:
        """Yield every page. The first few are shared with the rules, so each is decoded and read once."""
        for number in range(1, len(self._document) + 1):
            shared = number <= MAX_PAGES or number in self._contents
            yield self._content(number).page if shared else self._document.page(number)

    def measure(self, name: str, characteristic: kinds.Characteristic) -> Measured:
        """Return a characteristic's best value on its chosen pages. `name` is for error messages."""
        count = len(self._document)
        length = counted(count, "page")
        if isinstance(characteristic, kinds.PageCount):
            least, most = characteristic.page_count
            return Measured(float(least <= count <= most), length)
        assert isinstance(characteristic, kinds.OnPage)
        search, found = TimedSearch(name), {}
        for content in self._chosen(characteristic):
            found[content.page.number] = measured = self._on_page(name, characteristic, content, search)
            if measured.value >= STOP_SEARCH_VALUE:
                break
        if not found:
            return Measured(0.0, f"only {length}")
        number = max(found, key=lambda number: found[number].value)
        value, note = found[number]
        if value == 0 and len(found) > 1:
            return Measured(0.0, f"not found on pages {min(found)} to {max(found)} of {count}")
        return Measured(value, f"{note} on page {number}")

    def _content(self, number: int) -> PageContent:
        if number not in self._contents:
            self._contents[number] = PageContent(self._document.page(number))
        return self._contents[number]

    def _chosen(self, wanted: kinds.OnPage) -> Iterator[PageContent]:
        numbers = range(1, len(self._document) + 1)
        if isinstance(wanted.page, int):
            yield from map(self._content, numbers[wanted.page - 1 : wanted.page])
            return
        order = (numbers[::-1] if wanted.page == "last" else numbers)[:MAX_PAGES]
        if wanted.page == "any" or len(order) == 1:
            yield from map(self._content, order)
            return
        printed = next(printed_pages(self._content(number).page for number in order), None)
        searched = order[: order.index(printed.number) + 1] if printed else order
        # A page that holds only a small mark counts as blank, so marks are looked for on those too.
        is_mark = isinstance(wanted, kinds.Barcode | kinds.HasLogo)
        yield from map(self._content, searched if is_mark else searched[-1:])

    def _on_page(
        self, name: str, wanted: kinds.OnPage, content: PageContent, search: TimedSearch
    ) -> Measured:
        match wanted:
            case kinds.Words():
                return measuring.words(wanted, content)
            case kinds.Regex():
                return measuring.regex(wanted, content, search)
            case kinds.Barcode():
                return measuring.barcode(wanted, content, search)
            case kinds.FontSize():
                return measuring.font_size(wanted, content)
            case kinds.PageSize():
                return measuring.page_size(wanted, content)
            case kinds.HasLogo():
                value = wanted.picture(name).find(content.page.raster, content.area(wanted.region))
                return Measured(value, "seen" if value >= 0.5 else "not seen")
        assert isinstance(wanted, kinds.Python)
        value = user_code.call(
            name, wanted, user_code.PageRegion(content, wanted.region, len(self._document))
        )
        return Measured(value, f"returned {value:.2g}")
