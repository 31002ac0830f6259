import pytest

from docsort.features import cues


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Page 2 of 3", (2, 3)),
        ("Page 1 0F2", (1, 2)),
        ("Rechnung 4711 Seite: 12/14", (12, 14)),
        ("2 of 3", (2, 3)),
        ("Invoice 4711 · 2 / 3", (2, 3)),
        ("Página 2 de 2", (2, 2)),
        ("第 2 页 共 5 页", (2, 5)),
        ("(PAGE 3)", (3, None)),
        ("Mr Smith, page 2", (2, None)),
        ("- 4 -", (4, None)),
        ("see page 2", None),
        ("Continued on page 2", None),
        ("Continued on page 2 of 2", None),
        ("Prices: see page 2 of 4 in our leaflet", None),
        ("Revised 03/11", None),
        ("1/2/2024", None),
        ("10/2024", None),
        ("Homepage 24", None),
        ("Page 4 of 3", None),
        ("1/2 chicken", None),
    ],
)
def test_page_numbers(line, expected):
    assert cues.numbering([line]) == expected


@pytest.mark.parametrize(
    ("line", "sequel", "unfinished"),
    [
        ("Statement (continued)", True, False),
        ("Continued on next page", False, True),
        ("ATTACHMENT B", True, False),
        ("Attachment to question 12", True, False),
        ("Anlage: 2 Belege", False, False),
        ("Thank you for your continued support", False, False),
        ("Exhibit Hall B", False, False),
        ("Please see the attachment", False, False),
    ],
)
def test_what_a_page_says_of_its_neighbours(line, sequel, unfinished):
    assert (bool(cues.CONTINUATION.search(line)), bool(cues.UNFINISHED.search(line))) == (sequel, unfinished)
