import gc
import importlib
import itertools
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from docsort.errors import DocsortError, DocumentError, EngineError, UsageError
from docsort.workers.pool import Pool

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")

# Workers import a function by its module's name, and pytest gives this module none that they could use.
JOBS = """
import ctypes, os, sys, time
from pathlib import Path
from docsort.errors import DocumentError, EngineError

warmed = False

def run(state, code):
    return eval(code)

def throw(error):
    raise error

def wait_for(path):
    while not os.path.exists(path):
        time.sleep(0.01)

def warm():
    global warmed
    warmed = True
    raise RuntimeError
"""


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    (folder / "pool_jobs.py").write_text(JOBS)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("pool_jobs")


@pytest.fixture
def pool():
    pool = Pool(2)
    yield pool
    pool.close()


@pytest.fixture
def run(pool, jobs):
    return lambda *codes, state=None, seconds=60: list(pool.map(jobs.run, state, codes, seconds=seconds))


def wait_until_gone(pid):
    for _ in range(3000):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.01)
    os.kill(pid, 9)
    pytest.fail("the worker lives on")


def script(jobs, folder, code):
    path = Path(jobs.__file__).with_name("unguarded.py")
    prelude = "from pool_jobs import *\nfrom docsort.workers.pool import Pool\npool = Pool(1)\n"
    path.write_text(prelude + code)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, path], cwd=folder, text=True, start_new_session=True, **pipes)


def test_a_slow_item_holds_up_neither_the_order_nor_the_other_worker(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    codes = ["wait_for('go') or 0", *map(str, range(1, 10)), "Path('go').touch() or 10"]
    assert run(*codes) == list(range(11))


def test_endless_items_are_taken_lazily_and_may_be_abandoned(pool, jobs, run):
    numbers = itertools.count()
    answers = pool.map(jobs.run, None, map(str, numbers), seconds=60)
    assert list(itertools.islice(answers, 50)) == list(range(50))
    assert next(numbers) < 100
    assert run("'next'") == ["next"]


def test_one_worker_serves_single_items_and_gets_each_state_once(run):
    state, code = [], "state.append(0) or (len(state), os.getpid())"
    [(_, pid)] = run(code, state=state)
    assert run(code, state=state) == [(2, pid)]
    assert run(code, state=[]) == [(1, pid)]
    assert pid != os.getpid()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("throw(DocumentError('needs a password'))", "needs a password"),
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("sys.exit(3)", "SystemExit"),
        ("lambda: 0", "pickle"),
        (lambda: 0, "pickle"),
        ("os._exit(0)", "crashed its worker (exit code 0)"),
        pytest.param("os.kill(os.getpid(), 11)", "Segmentation fault", marks=posix),
        pytest.param("os.kill(os.getpid(), 9)", "Killed", marks=posix),
    ],
)
def test_a_failure_costs_only_its_item(jobs, code, cause):
    before, error, after = Pool(1).map(jobs.run, 7, ["state", code, "state"], seconds=60)
    assert (before, type(error), after) == (7, DocumentError, 7)
    assert cause in str(error)


def test_a_hung_call_is_cut_off(run):
    assert "took over 0.1 seconds" in str(run("time.sleep(600)", seconds=0.1)[0])
    assert run("1", seconds=float("inf")) == [1]


def test_a_worker_that_died_while_idle_costs_nothing(run):
    psutil.Process(run("os.getpid()")[0]).kill()
    assert run("1") == [1]


def test_other_errors_reach_the_caller(run):
    with pytest.raises(EngineError, match="no engine"):
        run("1", "throw(EngineError('no engine'))", "3")
    assert run("4") == [4]
    with pytest.raises(UsageError):
        Pool(-1)


def test_threads_share_the_workers_but_not_their_states(run):
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda n: run(*["state, os.getpid()"] * 40, state=n), range(4)))
    assert [[state for state, _ in found] for found in answers] == [[n] * 40 for n in range(4)]
    assert len({pid for found in answers for _, pid in found}) <= 2


def test_warming_runs_first_and_its_errors_are_ignored(pool, jobs, run):
    pool.warm(5, jobs.warm)
    assert run(*["warmed"] * 5) == [True] * 5


def test_closing_and_collecting_end_the_workers(jobs):
    pool = Pool(1)
    answers = pool.map(jobs.run, None, ["os.getpid()", "time.sleep(600)"], seconds=600)
    first = next(answers)
    pool.close()
    assert not psutil.pid_exists(first)
    with pytest.raises(DocsortError, match="closed"):
        next(answers)
    [second] = pool.map(jobs.run, None, ["os.getpid()"], seconds=60)
    del pool, answers
    gc.collect()
    assert not psutil.pid_exists(second)


def test_relative_paths_follow_the_parent_but_imports_do_not(run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend("")
    for name in "ab":
        (tmp_path / name).mkdir()
        monkeypatch.chdir(tmp_path / name)
        Path("pickle.py").write_text("raise SystemExit('the wrong pickle')")
        Path("scan").write_text(name)
        assert run("Path('scan').read_text()") == [name]


def test_a_worker_that_cannot_start_says_why(run, tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise ImportError('a broken installation')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(DocsortError, match=r"cannot start.*a broken installation"):
        run("1")


def test_a_script_needs_no_main_guard_and_hears_no_noise(jobs, tmp_path):
    noisy = "print('x', flush=True), os.write(1, b'x'), os.write(2, b'x'), sys.stdin.read()"
    code = f"({noisy}) and os.environ['OMP_NUM_THREADS']"
    parent = script(jobs, tmp_path, f"print(*pool.map(run, None, [{code!r}] * 2, seconds=60))")
    assert parent.communicate() == ("1 1\n", "")


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, 9])
def test_a_busy_worker_goes_quietly_with_its_parent(jobs, tmp_path, number):
    library = "PyDLL" if sys.platform == "linux" else "CDLL"  # PyDLL keeps the interpreter's lock.
    code = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
codes = ['os.getpid()', "Path('busy').touch() or ctypes.{library}(None).sleep(600)"]
try:
    for pid in pool.map(run, None, codes, seconds=600):
        wait_for('busy')
        print(pid, flush=True)
except KeyboardInterrupt:
    pass"""
    parent = script(jobs, tmp_path, code)
    pid = int(parent.stdout.readline())
    os.killpg(parent.pid, number)
    assert parent.communicate() == ("", "")
    wait_until_gone(pid)


def test_a_changed_state_brings_only_its_new_blobs_even_after_other_work(run):
    (a, b, c), code = (bytes([value]) * 5000 for value in range(3)), "[(blob, id(blob)) for blob in state]"
    [first], _, [second], [third] = (run(code, state=each) for each in ([a, b], (), [c, b], [a, c]))
    assert [[blob for blob, _ in each] for each in (first, second, third)] == [[a, b], [c, b], [a, c]]
    assert (second[1], third[1]) == (first[1], second[0])
