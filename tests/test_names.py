from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docsort.names import folder_name, is_variant, numbered, type_of_folder


@pytest.mark.parametrize(
    ("type", "name"),
    [
        ("100% cotton", "100% cotton"),
        ("請求書 v1.2", "請求書 v1.2"),
        ("..", "%2E%2E"),
        ("../a\\b:", "%2E.%2Fa%5Cb%3A"),
        ("_review", "%5Freview"),
        ("Nul.txt", "%4Eul.txt"),
        ("contract", "contract"),
        ("a%2Fb", "a%252Fb"),
    ],
)
def test_folder_names_escape_only_what_they_must(type, name):
    assert (folder_name(type), type_of_folder(name)) == (name, type)


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("%25Ff/._ ~é", min_size=1, max_size=8))
def test_folder_names_are_safe_and_reversible(type):
    name = folder_name(type)
    assert type_of_folder(name) == type
    assert Path(name).name == name == name.lstrip("._").rstrip(". ")


def test_long_folder_names_fit_and_stay_distinct():
    names = {folder_name("請" * 99 + last) for last in "ab"}
    assert [len(name.encode()) for name in names] == [255, 255]
    assert type_of_folder("My%20Scans") == "My%20Scans"


@pytest.mark.parametrize("name", ["scan.pdf", "a (2).pdf", "README", "é" * 125 + ".jpeg"])
def test_a_numbered_name_is_a_variant_of_its_original_and_of_no_other(name):
    assert all(is_variant(each, name) for each in (name, numbered(name, 2), numbered(numbered(name, 2), 3)))
    assert not is_variant(numbered(name, 2), f"x{name}")
