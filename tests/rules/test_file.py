import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from docsort.errors import RuleError
from docsort.evidence import Decision, Fusion, Thresholds
from docsort.rules.file import MAX_BYTES, read_rules

EVERY_KIND = r"""
[characteristics]
flower = { logo = "flower.png", region = "top-left" }
twelve-point = { font_size = 12 }
barcode = { barcode = "any" }
ticket = { barcode = "QR", pattern = '^T\d+' }
title = { words = "Short Form", region = [0, 0, 1, 0.2], page = "any" }
iban = { regex = 'DE\d{2}( ?\d{4}){4} ?\d{2}', page = 2 }
a4 = { page_size = "a4" }
two = { page_count = [2, 4] }
own = { python = "checks.py:has_stamp" }

[types]
t1 = { has = ["flower", "twelve-point"], may = ["barcode"] }
"Gebühr" = { has = "title" }
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "rules.toml").write_bytes(text.encode(encoding))
        return read_rules(tmp_path / "rules.toml")

    return read


def test_reads_every_kind_without_the_files_that_it_names(read, tmp_path):
    rules = pickle.loads(pickle.dumps(read(EVERY_KIND)))
    assert rules.has == {"t1": ("flower", "twelve-point"), "Gebühr": ("title",)}
    assert rules.may == {"t1": ("barcode",), "Gebühr": ()}
    assert rules.files == (tmp_path / "flower.png", tmp_path / "checks.py")
    identifying = {name for name, each in rules.characteristics.items() if each.identifies}
    assert identifying == {"flower", "ticket", "title", "iban", "own"}
    assert (rules.fusion, rules.decision, rules.thresholds) == ("evidence", "compromise", Thresholds())


def test_reads_how_to_decide(read):
    rules = read('[decide]\nfusion = "fuzzy-min"\ndecision = "belief"\nmin_margin = 0.1\nmin_ratio = 2')
    assert rules.fusion is Fusion("fuzzy-min")
    assert rules.decision is Decision("belief")
    assert rules.thresholds == Thresholds(min_margin=0.1, min_ratio=2)


def test_a_file_of_comments_describes_nothing(read):
    assert read("# Nothing yet.\n").has == {}


def test_reads_a_file_as_windows_saves_it(read):
    assert "Gebühr" in read(EVERY_KIND.replace("\n", "\r\n"), "utf-8-sig").has


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_asks_for_utf_8(read, encoding):
    with pytest.raises(RuleError, match="is not UTF-8"):
        read(EVERY_KIND, encoding)


@pytest.mark.parametrize(
    ("entry", "key", "advice"),
    [
        ('{ word = "a" }', "x.word", 'Did you mean "words"?'),
        ("{ font-size = 12 }", "x.font-size", 'Did you mean "font_size"?'),
        ('{ words = "a", regoin = "top" }', "x.regoin", 'Did you mean "region"?'),
        ('{ words = "a", region = "top-lfet" }', "x.region", 'Did you mean "top-left"?'),
        ('{ words = "a", region = [0, 0, 100, 50] }', "x.region", "from 0 to 1"),
        ('{ words = "a", region = [0, 0.5, 1, 0.5] }', "x.region", "is empty"),
        ('{ words = "a", page = 0 }', "x.page", "a number from 1"),
        ('{ words = "a", page = "lsat" }', "x.page", 'Did you mean "last"?'),
        ('{ words = "a", regex = "b" }', "x", "both words and regex"),
        ("{ words = [] }", "x.words", "a list of phrases"),
        ("{ words = 1040 }", "x.words", "in quotes"),
        ('{ words = "--" }', "x.words", "no letter or digit"),
        ('{ barcode = "code182" }', "x.barcode", 'Did you mean "code128"?'),
        ("{ barcode = true }", "x.barcode", '"any" or a format, not true'),
        ('{ page_size = "Leter" }', "x.page_size", 'Did you mean "Letter"?'),
        ('{ page_size = "A4", region = "top" }', "x.region", "page, page_size"),
        ('{ font_size = "12pt" }', "x.font_size", "a number of points"),
        ("{ font_size = nan }", "x.font_size", "a number of points"),
        ("{ page_count = [4, 2] }", "x.page_count", "Did you mean [2, 4]?"),
        ("{ page_count = true }", "x.page_count", "a whole number"),
        ("{ regex = '(a' }", "x.regex", "missing )"),
        (r"{ regex = '\d*' }", "x.regex", "matches an empty text"),
        (r'{ regex = "\bDE" }', "x.regex", "single quotes"),
        ("{ regex = '((a{99}){99}){99}' }", "x.regex", "repeats too much"),
        ("{ barcode = 'qr', pattern = '[' }", "x.pattern", "not a regular expression"),
        (r'{ logo = "logos\bank.png" }', "x.logo", "single quotes"),
        ('{ python = "checks.py" }', "x.python", "checks.py:has_stamp"),
        ('"Invoice"', "x", '{ words = "Invoice" }'),
        ('{ region = "top" }', "x", "Add one of: logo"),
    ],
)
def test_names_a_mistake_in_a_characteristic(read, entry, key, advice):
    with pytest.raises(RuleError) as caught:
        read(f"[characteristics]\nx = {entry}\n[types]\nt = {{ has = ['x'] }}")
    assert f"rules.toml: characteristics.{key}: " in str(caught.value)
    assert advice in str(caught.value)


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("[type]", 'type: .* Did you mean "types"'),
        ("", "types: no type is described"),
        ("[types]\nt = { has = ['titel'] }", 'types.t.has: "titel" .* Did you mean "title"'),
        ("[types]\nt = { hass = ['title'] }", 'types.t.hass: .* Did you mean "has"'),
        ("[types]\nt = ['title']", "types.t: should be a table"),
        ("[types]\nt = { has = 'title', may = 'title' }", "types.t.may: .* also in has"),
        ("[types]\n'' = {}", 'types."": .* cannot be empty'),
        ("[types]\n'é' = {}\n'e\u0301' = {}", 'is the type "é" again'),
        ("[types]\nt = {}\n[decide]\nfusion = 'fuzy-min'", 'decide.fusion: .* Did you mean "fuzzy-min"'),
        ("[types]\nt = {}\n[decide]\nmin_score = 80", "decide.min_score: .* from 0 to 1"),
        ('x = { regex = "\\d+" }', "line 3.* single quotes"),
        ("x = { words = “Invoice” }", "line 3.* curly quotes"),
        ("title = { words = 'b' }\n", "line 3.* each name once"),
        ("x = " + "[" * 5000, "not valid TOML"),
    ],
    ids=lambda text: text[:30],
)
def test_names_other_mistakes(read, rest, expected):
    with pytest.raises(RuleError, match=expected):
        read(f"[characteristics]\ntitle = {{ words = 'a' }}\n{rest}")


def test_refuses_what_is_no_rule_file(read, tmp_path):
    with pytest.raises(RuleError, match="cannot be opened"):
        read_rules(tmp_path / "absent.toml")
    with pytest.raises(RuleError, match="at most 1 MB"):
        read("#" * (MAX_BYTES + 1))


def test_preparing_checks_only_the_named_files(read, tmp_path):
    rules = read(EVERY_KIND)
    (tmp_path / "flowers.png").touch()
    with pytest.raises(RuleError, match=r'characteristics.flower.logo: .* Did you mean "flowers.png"'):
        rules.prepared(["title", "flower"])
    with pytest.raises(RuleError, match=r"characteristics.own.python: .*checks.py is missing"):
        rules.prepared(["own"])
    (tmp_path / "flower.png").write_text("<svg/>")
    with pytest.raises(RuleError, match="is not a picture"):
        rules.prepared(["flower"])
    Image.new("L", (80, 80), 255).save(tmp_path / "flower.png")
    with pytest.raises(RuleError, match=r"characteristics\.flower\.logo"):
        rules.prepared(["flower"])


def test_reading_imports_nothing_that_measures():
    rules = Path(__file__).parents[2] / "benchmarks" / "forms.toml"
    code = (
        "import pathlib, sys; from docsort.rules.file import read_rules;"
        "read_rules(pathlib.Path(sys.argv[1])); print(*{'cv2', 'zxingcpp', 'openvino'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, rules], text=True).split() == []
