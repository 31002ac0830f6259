import shutil
import signal

import pytest
from fake_ocr import page
from offices import TAUGHT, Office

import docsort
from docsort.demo import write_demo

# A run in a script's background ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def config_folder(tmp_path_factory):
    """Keeps the permissions that tests grant out of the user's own configuration folder."""
    folder = tmp_path_factory.mktemp("config")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(folder))
        patch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(folder))
        patch.delenv("DOCSORT_ALLOW_CODE", raising=False)
        yield folder


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's folder, and the true type of each file in its inbox."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, write_demo(folder)


@pytest.fixture(scope="session")
def sorter(demo):
    """Taught the demo's examples with the real OCR. Tests that change a model use `model`."""
    folder, _ = demo
    with docsort.Sorter(folder / "model") as taught:
        taught.learn_folder(folder / "examples")
        yield taught


@pytest.fixture
def model(sorter, tmp_path):
    return shutil.copytree(sorter.folder, tmp_path / "model")


@pytest.fixture(scope="session")
def fake_model(tmp_path_factory):
    """Knows five pages of each of two kinds, by the fake OCR engine."""
    sorter = Office(tmp_path_factory.mktemp("fake")).sorter
    for kind in TAUGHT:
        sorter.learn(kind, [page(kind, seed) for seed in range(100, 105)])
    return sorter.folder


@pytest.fixture
def office(fake_model, tmp_path, monkeypatch):
    """Has a copy of that model, and draws no spot checks."""
    monkeypatch.setattr("docsort.sorter.auditing.audit.SHARE", 0)
    shutil.copytree(fake_model, tmp_path / "model")
    return Office(tmp_path)


@pytest.fixture
def sorted_office(office):
    """Has sorted four bills, two letters, and three pages of two unknown kinds."""
    office.scan(*(f"bill-{n}" for n in range(4)), "letter-0", "letter-1", "water-0", "water-1", "gas-0")
    office.sort()
    return office
