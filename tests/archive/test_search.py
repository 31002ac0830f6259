import os
from datetime import date, datetime, timedelta

import pytest
from fake_ocr import page
from hypothesis import given, settings
from hypothesis import strategies as st

import docsort
from docsort.archive.words import day_tags
from docsort.errors import UsageError


def test_words_match_the_name_the_type_and_the_text(office):
    office.write(office.inbox / "Jänner_2026.png", page("bill", 0, "Müller Straße 320.80"))
    office.write(office.inbox / "b.png", page("letter", 0, "東京都請求書", "Müller"))
    office.sort()
    office.refile("b", "letter")
    office.sorter.rename("letter", "in/post")
    first, both = ["Jänner_2026"], ["Jänner_2026", "b"]
    expected = {
        "janner": first,
        "2026.png": first,
        "MULLER": both,
        "müll": both,
        "strasse 320.80": first,
        "請求": ["b"],
        "post müller": ["b"],
        "post 320": [],
        "ller": [],
        "accepted": [],
        "inbox": [],
    }
    assert {words: office.names(words) for words in expected} == expected


@pytest.mark.parametrize(
    "word", ['"', "bill OR", "NOT", "tags:present", "*", "(", "'; --", "\0", "\udcff", "^a", "%"]
)
def test_no_word_is_taken_for_an_operator(sorted_office, word):
    assert (
        sorted_office.names("letter", word, "nowhere")
        == sorted_office.names(word, type=word.strip("\0\udcff") or "x")
        == []
    )


def test_filters_and_order(sorted_office):
    office, today = sorted_office, date.today()
    assert office.find()[0].source == str(office.inbox / "water-1.png")
    assert (
        office.names(type="letter") == office.names("letter", status="accepted") == ["letter-0", "letter-1"]
    )
    assert office.names(status="unknown", since=today, until=today) == ["gas-0", "water-0", "water-1"]
    assert office.names(since=today + timedelta(1)) == office.names(until=today - timedelta(1)) == []
    with pytest.raises(UsageError, match="accepted, review"):
        office.find(status="filed")


def test_an_adopted_document_came_in_when_its_file_was_written(office):
    for name, day in {"bill-0": "2024-12-31", "bill-1": "2025-01-01", "bill-2": "2026-03-15"}.items():
        time = datetime.fromisoformat(f"{day}T23:30").timestamp()
        os.utime(office.scan(name, folder="bill"), (time, time))
    docsort.adopt(office.sorter, office.tree)
    assert office.names(since=date(2025, 1, 1)) == ["bill-1", "bill-2"]
    assert office.names(until=date(2026, 3, 14)) == ["bill-0", "bill-1"]


@settings(derandomize=True, deadline=None, database=None)
@given(st.dates(date(2020, 1, 1), date(2030, 1, 1)), st.integers(-1, 1200))
def test_day_tags_cover_each_day_of_a_period_once(first, length):
    tags = list(day_tags(first, first + timedelta(length)))
    for offset in range(-40, length + 40):
        day = first + timedelta(offset)
        assert sum(map(tags.count, [f"y{day:%Y}", f"m{day:%Y%m}", f"d{day:%Y%m%d}"])) == (
            0 <= offset <= length
        )


def test_a_search_and_a_sort_list_no_folder_that_only_docsort_has_changed(sorted_office, monkeypatch):
    listed = []
    monkeypatch.setattr(os, "scandir", lambda path, real=os.scandir: listed.append(path) or real(path))
    sorted_office.sort(sorted_office.scan("bill-9"))
    assert (len(sorted_office.find()), sorted_office.tree / "bill" in listed) == (10, False)


def test_a_folder_without_an_archive_is_refused(office):
    with pytest.raises(UsageError, match="--into"):
        docsort.find(office.sorter)
    with pytest.raises(UsageError, match="docsort adopt"):
        office.find()
