import shutil
import signal

import pytest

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
