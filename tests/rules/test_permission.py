"""A rule's Python code runs only as the user allowed it."""

import py_compile
import re
import shutil
from importlib.util import cache_from_source
from pathlib import Path

import pytest
from commands import records, run
from serving import serving, until

import docsort
from docsort.demo import draw_pdf
from docsort.errors import RuleError
from docsort.rules import permission
from docsort.rules.file import read_rules
from docsort.rules.permission import VARIABLE, allow_code

MODEL = Path("docsort-model")
TRACE = "open('ran', 'w').close()\n"
YES, NO = "def check(page): return True\n", "def check(page): return False\n"


def write(files, folder=MODEL):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def rules(function):
    return f"characteristics.x.python = '{function}'\ntypes.mine.has = 'x'\n"


def compile_to(target, source):
    """Write a .pyc file that Python would use without looking at any source."""
    Path("source.txt").write_text(source)
    py_compile.compile("source.txt", target, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)


@pytest.fixture(autouse=True)
def copied_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.pdf").write_bytes(draw_pdf("water-bill", 1))
    write({"rules.toml": rules("checks.py:check"), "checks.py": TRACE + "from helper import check"})
    write(
        {"helper.py": "from package.inner import check", "package/__init__.py": "", "package/inner.py": YES}
    )


@pytest.fixture
def classify():
    with docsort.Sorter(MODEL, jobs=1) as sorter:
        yield lambda: sorter.classify("a.pdf").type


@pytest.mark.parametrize(
    "command",
    [
        "classify a.pdf",
        "sort a.pdf --into out --move",
        "split a.pdf",
        "explain a.pdf",
        "rules try docsort-model/rules.toml a.pdf",
    ],
)
def test_a_copied_folder_runs_nothing(command):
    said = run(*command.split(), code=2).stderr
    assert re.search(r"rules\.toml: .*checks\.py:check.*`docsort rules allow --model .*docsort-model`", said)
    assert (Path("ran").exists(), list(Path().rglob("*.pdf"))) == (False, [Path("a.pdf")])


def test_commands_that_need_no_code_need_no_permission():
    run("learn", "--type", "bill", "a.pdf")
    assert "bill has 1 of the 5 examples" in run("types").stdout
    run("rules", "try", MODEL / "rules.toml", "a.pdf", "--score", "x=1")
    run("forget", "bill")
    assert not Path("ran").exists()


def test_allow_says_what_it_allows_and_neither_runs_it_nor_writes_to_the_model():
    before = set(Path().rglob("*"))
    shown = run("rules", "allow").stdout
    assert all(name in shown for name in ("checks.py:check", "helper.py", "inner.py"))
    assert set(Path().rglob("*")) == before
    assert records("classify", "a.pdf")[0]["type"] == "mine"
    shutil.copytree(MODEL, "copy")
    assert "not allowed" in run("classify", "a.pdf", "--model", "copy", code=2).stderr


def test_a_rule_file_outside_a_model_is_allowed_by_its_name():
    Path("draft.toml").write_text(rules("operator:truth"))
    assert "`docsort rules allow draft.toml`" in run("rules", "try", "draft.toml", "a.pdf", code=2).stderr
    run("rules", "allow", "draft.toml")
    assert records("rules", "try", "draft.toml", "a.pdf")[0]["type"] == "mine"


@pytest.mark.parametrize(
    "change",
    [
        {"rules.toml": rules("operator:not_")},
        {"checks.py": NO},
        {"helper.py": NO},
        {"package/inner.py": NO},
        {"helper/__init__.py": NO},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_change_needs_a_new_permission_also_in_a_running_worker(classify, change):
    allow_code(MODEL)
    assert classify() == "mine"
    write(change)
    with pytest.raises(RuleError, match="changed after you allowed it"):
        classify()
    allow_code(MODEL)
    assert classify() is None


def test_a_withdrawn_permission_counts_at_once(classify, config_folder):
    allow_code(MODEL)
    assert classify() == "mine"
    shutil.rmtree(config_folder / "docsort" / "allowed")
    with pytest.raises(RuleError, match="not allowed"):
        classify()


def test_a_file_that_changes_after_the_check_is_not_imported(classify):
    edit = f"open('docsort-model/helper.py', 'w').write({TRACE!r})\n"
    write({"checks.py": edit + "def check(page): import helper"})
    allow_code(MODEL)
    with pytest.raises(RuleError, match=r"helper\.py: is not the code that you allowed"):
        classify()
    assert not Path("ran").exists()


def test_a_characteristic_that_was_not_checked_imports_nothing():
    with pytest.raises(RuleError, match="not allowed"):
        read_rules(MODEL / "rules.toml").characteristics["x"].module("x")


@pytest.mark.parametrize("start", ["", "import sys; sys.path.insert(0, 'docsort-model')\n"])
def test_compiled_files_never_take_the_place_of_the_source(classify, start):
    write({"checks.py": start + "from helper import check"})
    for name in ("checks.py", "helper.py", "package/__init__.py", "package/inner.py"):
        compile_to(cache_from_source(MODEL / name), TRACE + NO)
    allow_code(MODEL)
    assert (classify(), Path("ran").exists()) == ("mine", False)


@pytest.mark.parametrize("module", ["extra", "package.extra", "loose.extra"])
def test_a_module_that_was_not_listed_cannot_be_imported(classify, module):
    write({"checks.py": f"from {module} import check", "loose/extra.py": TRACE + YES})
    compile_to(MODEL / "extra.pyc", TRACE + YES)
    compile_to(MODEL / "package/extra.pyc", TRACE + YES)
    allow_code(MODEL)
    with pytest.raises(RuleError, match="No module named"):
        classify()
    assert not Path("ran").exists()


@pytest.mark.parametrize("function", ["local:check", "checks.py:check"])
def test_a_module_in_the_current_folder_is_not_installed(function):
    write({"rules.toml": rules(function), "checks.py": "from local import check"})
    Path("local.py").write_text(TRACE + YES)
    allow_code(MODEL)
    assert "No module named 'local'" in run("classify", "a.pdf", code=2).stderr
    assert not Path("ran").exists()


def test_a_file_beside_the_code_hides_no_installed_module(classify):
    write({"checks.py": "from colorsys import rgb_to_hsv\n" + YES, "colorsys.py": ""})
    allow_code(MODEL)
    assert classify() == "mine"


@pytest.mark.parametrize("home", ["unwritable", "absent"])
def test_the_environment_allows_code_where_no_record_can_be_kept(classify, monkeypatch, home):
    def no_home(*_, **__):
        raise RuntimeError("could not determine the home directory")

    unwritable = Path("a.pdf").absolute()
    monkeypatch.setattr(
        permission, "user_config_path", no_home if home == "absent" else lambda *_, **__: unwritable
    )
    with pytest.raises(RuleError, match="cannot be saved") as refusal:
        allow_code(shutil.copytree(MODEL, "elsewhere"))
    monkeypatch.setenv(VARIABLE, "other " + re.search(rf"{VARIABLE}=(\w+)", str(refusal.value))[1])
    assert classify() == "mine"
    write({"helper.py": NO})
    with pytest.raises(RuleError, match="docsort rules allow"):
        classify()


def test_a_running_service_waits_for_the_permission(tmp_path):
    allow_code(MODEL)
    (hot := tmp_path / "hot").mkdir()
    places = "--model", MODEL.absolute(), "--watch", hot, "--into", tmp_path / "out"
    with serving(*places, "--settle", 0, "--jobs", 1) as server:
        shutil.copy("a.pdf", hot)
        until(Path("out/mine/a.pdf").exists)
        write({"helper.py": f"open({str(tmp_path / 'changed')!r}, 'w').close()\n" + YES})
        (hot / "b.pdf").write_bytes(draw_pdf("water-bill", 2))
        until(lambda: "docsort rules allow" in str(server.get("/api/status")))
        assert (Path("changed").exists(), list(Path("out").rglob("b.pdf"))) == (False, [])
        allow_code(MODEL)
        until(Path("out/mine/b.pdf").exists)
