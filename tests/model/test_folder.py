import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docsort.errors import ModelError, UsageError
from docsort.model import Change, Example, ModelFolder
from docsort.names import type_name

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits and permissions")


@pytest.fixture
def store(tmp_path):
    return ModelFolder(tmp_path / "my model?#%")


def sha(data):
    return hashlib.sha256(data).hexdigest()


def add(store, type, data):
    return store.add(type, "scan.pdf", data, "v1", b"features of " + data[:50])


def contents(store):
    return {example.path.read_bytes(): example.type for example in store.examples()}


def kept(store):
    return {path.name for path in (store.folder / "examples").iterdir()}


def start(store, code, *args):
    prelude = "import os, sys\nfrom docsort.model import ModelFolder\nstore = ModelFolder(sys.argv[1])\n"
    command = [sys.executable, "-c", prelude + code, store.folder, *args]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


@contextmanager
def without_root():
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


def test_an_absent_model_reads_as_empty_and_stays_absent(store):
    assert (store.exists, store.examples(), store.settings()) == (False, [], {})
    assert store.snapshot("v1") == (store.revision(), [])
    assert store.find(sha(b"a")) is None
    assert store.forget([sha(b"a")]) == 0
    store.cache(sha(b"a"), "v1", b"")
    with pytest.raises(UsageError):
        add(store, " ", b"a")
    with pytest.raises(ModelError, match="docsort learn"):
        store.require()
    assert not store.folder.exists()


def test_examples_settings_and_features_come_back(store):
    assert store.add(" cafe\u0301 ", "caf\udce9.pdf", b"a", "v1", b"") is Change.ADDED
    example = Example(sha(b"a"), "café", "caf\udce9.pdf", store.folder / "examples")
    store.configure(engine="/\udcff", method="bow")
    store.configure(method="default")
    revision = store.revision()
    assert store.settings() == {"engine": "/\udcff", "method": "default"}
    assert store.find(example.id) == example
    assert store.snapshot("v1") == (revision, [(example, b"")])
    assert store.snapshot("v2") == (revision, [(example, None)])
    store.cache(example.id, "v2", b"new")
    assert store.snapshot("v2") == (revision, [(example, b"new")])


def test_a_model_made_anew_has_another_revision(store):
    add(store, "bill", b"a")
    before = store.revision()
    shutil.rmtree(store.folder)
    add(store, "bill", b"a")
    assert store.revision() != before


@pytest.mark.parametrize("name", ["", " \t", "x" * 101, "a\nb", "a\0", "a\udcff"])
def test_bad_type_names_are_refused(name):
    with pytest.raises(UsageError):
        type_name(name)


@pytest.mark.parametrize("name", ["..", "a/b", "=1+1", "x" * 100, "請求書"])
def test_odd_type_names_are_kept(name):
    assert type_name(name) == name


def test_an_unknown_type_gets_a_suggestion(store):
    add(store, "Invoice", b"a")
    with pytest.raises(UsageError, match="Did you mean 'Invoice'"):
        store.forget_type("invoce")


types, documents = st.sampled_from("abc"), st.sampled_from([b"1", b"2", b"3", b"4"])
steps = st.one_of(
    st.tuples(st.just("add"), types, documents),
    st.tuples(st.just("add"), types, documents),
    st.tuples(st.sampled_from(["rename", "forget_type", "configure"]), types, types),
    st.tuples(st.just("forget"), documents, documents),
)


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.lists(steps, min_size=6, max_size=14))
def test_it_behaves_like_a_dict(steps):
    with tempfile.TemporaryDirectory() as folder:
        store, model, options = ModelFolder(folder), {}, {}
        for action, a, b in steps:
            before, revision = (dict(model), dict(options)), store.revision()
            members = [data for data in model if model[data] == a]
            if action == "add":
                assert add(store, a, b) == {None: "added", a: "unchanged"}.get(model.get(b), "moved")
                model[b] = a
            elif action == "configure":
                store.configure(**{a: b})
                options[a] = b
            elif action == "forget":
                assert store.forget([sha(a), sha(b)]) == len({a, b} & model.keys())
                model = {data: type for data, type in model.items() if data not in (a, b)}
            elif not members:
                with pytest.raises(UsageError):
                    store.rename(a, b) if action == "rename" else store.forget_type(a)
            elif action == "rename":
                assert store.rename(a, b) == (len(members) if a != b else 0)
                model |= dict.fromkeys(members, b)
            else:
                assert store.forget_type(a) == len(members)
                model = {data: type for data, type in model.items() if type != a}
            assert (contents(store), store.settings()) == (model, options)
            assert [example.id for example in store.examples()] == sorted(map(sha, model))
            assert not store.exists or kept(store) == set(map(sha, model))
            assert (store.revision() == revision) == (before == (model, options))


def test_a_forgotten_example_leaves_no_trace(store):
    store.add("secret-type", "secret.pdf", b"secret scan", "v1", b"secret words" * 2000)
    add(store, "bill", b"other")
    store.cache(sha(b"secret scan"), "v2", b"secret again")
    store.forget([sha(b"secret scan")])
    files = [path for path in store.folder.rglob("*") if path.is_file()]
    assert {path.name for path in files} == {"model.sqlite", "memory", sha(b"other")}
    assert not any(b"secret" in path.read_bytes() for path in files)


def test_learning_again_mends_a_kept_file_and_spares_strangers(store):
    add(store, "bill", b"a")
    store.examples()[0].path.write_bytes(b"rot")
    (store.folder / "examples" / "notes.txt").touch()
    assert add(store, "bill", b"a") is Change.UNCHANGED
    assert contents(store) == {b"a": "bill"}
    assert "notes.txt" in kept(store)


def test_a_lost_database_does_not_cost_the_example_files(store):
    add(store, "bill", b"a")
    (store.folder / "model.sqlite").write_bytes(b"")
    with pytest.raises(ModelError, match="is lost"):
        add(store, "bill", b"b")
    assert kept(store) == {sha(b"a")}


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        ("PRAGMA user_version = 3", "Upgrade docsort"),
        ("PRAGMA application_id = 0", "another program"),
        (lambda data: data[:5000], "damaged"),
        (lambda data: b"not a database" * 99, "damaged"),
    ],
)
def test_an_unusable_database_is_named_and_left_alone(store, harm, cause):
    add(store, "bill", b"a")
    path = store.folder / "model.sqlite"
    if callable(harm):
        path.write_bytes(harm(path.read_bytes()))
    else:
        with closing(sqlite3.connect(path)) as db:
            db.execute(harm)
    before = path.read_bytes()
    for action in (store.examples, lambda: add(store, "bill", b"b")):
        with pytest.raises(ModelError, match=cause):
            action()
    assert (path.read_bytes(), kept(store)) == (before, {sha(b"a")})


@posix
def test_it_is_private_and_can_be_read_when_read_only():
    with without_root(), tempfile.TemporaryDirectory() as folder:
        store = ModelFolder(Path(folder, "model"))
        add(store, "bill", b"a")
        for path in [store.folder, *store.folder.rglob("*")]:
            assert path.stat().st_mode & 0o077 == 0
            path.chmod(0o500)
        assert contents(store) == {b"a": "bill"}
        for action in (lambda: add(store, "bill", b"b"), lambda: store.forget_type("bill")):
            with pytest.raises(ModelError, match="permissions"):
                action()


@posix
@pytest.mark.parametrize("sizes", ["bytes(10**6), 'v1', b''", "b'b', 'v1', bytes(10**6)"])
def test_a_full_disk_changes_nothing(store, sizes):
    add(store, "bill", b"a")
    code = f"""
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (10**5, 10**5))
try: store.add('bill', 'b', {sizes})
except Exception as error: print(repr(error))"""
    said, _ = start(store, code).communicate()
    assert said.startswith("ModelError")
    assert "space" in said
    assert contents(store) == {b"a": "bill"}


@posix
def test_a_kill_at_any_step_leaves_the_model_before_or_after_a_change(tmp_path):
    # A fork for each step spares starting Python each time. The large features spill out of
    # SQLite's cache before the commit, so that some kills leave a journal to roll back.
    code = """
import itertools, sqlite3
def countdown(frame, event, function):
    global left
    if event == 'c_return' and function.__name__ in ('execute', 'commit', 'write', 'replace', 'unlink'):
        if (left := left - 1) < 0:
            os.kill(os.getpid(), 9)
for left in itertools.count():
    if not os.fork():
        store = ModelFolder(store.folder / str(left))
        sys.setprofile(countdown)
        store.add('bill', 'a', b'a', 'v1', bytes(3 * 10**6))
        store.forget_type('bill')
        os._exit(0)
    if os.wait()[1] != 9:
        break"""
    start(ModelFolder(tmp_path), code).communicate()
    assert list(tmp_path.glob("*/model.sqlite-journal"))
    counts = []
    for step in range(len(list(tmp_path.iterdir()))):
        store = ModelFolder(tmp_path / str(step))
        found = contents(store)
        assert found in ({}, {b"a": "bill"})
        counts.append(str(len(found)))
        add(store, "note", b"b")
        assert kept(store) == {sha(data) for data in [*found, b"b"]}
        assert {path.name for path in store.folder.iterdir()} == {"examples", "labels", "model.sqlite"}
        assert {path.name for path in (store.folder / "labels").iterdir()} - {"memory"} == kept(store)
        shutil.rmtree(store.folder)
    assert counts[0] == counts[-1] == "0"
    assert set("".join(counts).strip("0")) == {"1"}


def test_processes_and_threads_create_and_change_one_model_at_once(store):
    code = """
print(flush=True); input()
for n in range(8):
    store.add('kept', 'a', f'{sys.argv[2]}{n}'.encode(), 'v1', b'')
    store.add(sys.argv[2], 'a', sys.argv[2].encode(), 'v1', b'')
    store.forget_type(sys.argv[2])"""
    writers = [start(store, code, name) for name in "pq"]
    for writer in writers:
        writer.stdout.readline()
    with ThreadPoolExecutor(4) as threads:
        jobs = [threads.submit(writer.communicate, "\n") for writer in writers]
        jobs += [threads.submit(add, store, "kept", f"t{n}".encode()) for n in range(8)]
        while not all(job.done() for job in jobs):
            for example, features in store.snapshot("v1")[1]:
                assert features is not None
                assert example.type != "kept" or sha(example.path.read_bytes()) == example.id
    assert [writer.returncode for writer in writers] == [0, 0]
    assert contents(store) == {f"{name}{n}".encode(): "kept" for name in "pqt" for n in range(8)}
    assert len(kept(store)) == 24
