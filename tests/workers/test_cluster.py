"""Work on a real Dask cluster."""

import importlib
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from clusters import Dask, until
from commands import COMMAND, records, run
from distributed import Client

import docsort
from docsort.cli import INTERRUPTED
from docsort.demo import draw_pdf, draw_scan
from docsort.errors import ClusterError, DocumentError, EngineError, RuleError
from docsort.reading import limits
from docsort.rules.permission import allow_code
from docsort.workers import pool
from docsort.workers.cluster import scheduler
from docsort.workers.pool import Pool

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals")


@contextmanager
def started(factory):
    dask = Dask(factory.mktemp("dask"), hidden=factory.getbasetemp())
    try:
        with Client(dask.address, set_as_default=False, timeout=5) as dask.client:
            yield dask
    finally:
        dask.stop()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """One worker with two threads, which spills every answer to disk."""
    with started(tmp_path_factory) as dask:
        dask.first = dask.worker(threads=2, DASK_DISTRIBUTED__WORKER__MEMORY__TARGET="0.000000001")
        dask.client.wait_for_workers(1, 30)
        yield dask


@pytest.fixture(scope="module")
def job(dask):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(dask.folder)
        yield importlib.import_module("cluster_jobs").run


@pytest.fixture
def remote(dask):
    with closing(Pool(cluster=dask.address)) as remote:
        yield remote


def deliveries(dask):
    return dask.log.read_text().count("Run out-of-band function 'adopt'")


def is_bare(dask):
    tasks = dask.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
    hosts = dask.client.run(
        lambda dask_worker: [name for name in dask_worker.extensions if "docsort" in name]
    )
    return not (tasks or any(hosts.values()) or dask.first.children())


def test_answers_and_errors_equal_the_local_ones(dask, sorter, demo, tmp_path):
    (tmp_path / "empty.pdf").touch()
    (tmp_path / "cut.pdf").write_bytes(draw_pdf("form-en", 1)[:300])
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    files = [
        *list(demo[1])[::3],
        *sorted(tmp_path.iterdir()),
        tmp_path / "absent.pdf",
        draw_pdf("form-de", 7),
    ]
    before = deliveries(dask)
    with docsort.Sorter(sorter.folder, cluster=dask.address) as there:
        results = list(there.classify_many(files))
        assert there.classify(files[0]) == results[0]
        assert len(dask.first.children()) == 2
    assert results == list(sorter.classify_many(files))
    assert [result.type or result.status for result in results[-5:]] == [*["error"] * 4, "form-de"]
    assert deliveries(dask) - before == 1
    until(lambda: is_bare(dask))


def test_learn_sort_and_discover_from_the_command_line(dask, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for kind in ("form-en", "receipt-grocer"):
        Path("examples", kind).mkdir(parents=True)
        for seed in range(3):
            Path("examples", kind, f"{seed}.pdf").write_bytes(draw_pdf(kind, seed))
    Path("new.pdf").write_bytes(draw_pdf("form-en", 9))
    there = "--cluster", dask.address
    assert [each["change"] for each in records("learn", "examples", *there)] == ["added"] * 6
    [filed] = records("sort", "new.pdf", "--into", "out", *there)
    assert (filed["best"], Path(filed["destination"]).is_file()) == ("form-en", True)
    groups = records("discover", "examples", "--sheets", "sheets", *there)
    assert sorted([Path(path).parent.name for path in group["paths"]] for group in groups) == [
        ["form-en"] * 3,
        ["receipt-grocer"] * 3,
    ]
    before = deliveries(dask)
    with docsort.Sorter("docsort-model", cluster=dask.address) as again:
        assert [each.change for each in again.learn_folder("examples")] == ["unchanged"] * 6
    assert deliveries(dask) == before  # The cache answered, so nothing was sent.


def test_logos_and_the_examples_that_rules_measure_travel(dask, model):
    page = draw_scan("form-en", 40)[0]
    page.crop((0, 0, page.width // 2, page.height // 8)).save(model / "logo.png")
    (model / "rules.toml").write_text(
        '[characteristics]\nlogo = { logo = "logo.png" }\nsign = { words = "pay & display" }\n'
        '[types]\nletter = { has = ["logo"] }\npermit = { has = ["sign"] }'
    )
    ticket = draw_pdf("parking-ticket", 40)
    with docsort.Sorter(model, jobs=1) as here, docsort.Sorter(model, cluster=dask.address) as there:
        found = there.explain(ticket)
        assert found == here.explain(ticket)
        assert [each.name for each in found.rules if each.value > 0.5] == ["sign"]
        # The tickets' examples show the sign too, so it does not speak against them.
        weights = {each.type: each.weight for each in found.evidence if each.source == "rules"}
        assert weights["parking-ticket"] == 0
        found = there.explain(page)
        assert found == here.explain(page)
        assert [each.name for each in found.rules if each.value > 0.5] == ["logo"]

        (model / "own.py").write_text("def yes(page): return True")
        (model / "rules.toml").write_text(
            '[characteristics]\na = { python = "own.py:yes" }\n[types]\nb.has = "a"'
        )
        with pytest.raises(RuleError, match="docsort rules allow"):
            there.classify(ticket)
        allow_code(model)
        with pytest.raises(ClusterError, match=r"own\.py: is missing on the worker tcp://127"):
            there.classify(ticket)


def test_an_ocr_folder_that_a_worker_lacks_is_refused(dask, tmp_path):
    (tmp_path / "rec.onnx").write_bytes(b"weights")
    with pytest.raises(ClusterError, match=r"rec\.onnx: is missing on the worker .* Copy them"):
        docsort.discover(__file__, ocr=f"ppocr:{tmp_path}", cluster=dask.address)


def test_a_crash_or_a_hang_costs_one_item_and_dask_sees_no_text(dask, remote, job):
    codes = ["os.abort()", "time.sleep(60)", "state * 2", "{}['Confidential']"]
    crash, hang, sound, fault = remote.map(job, "Confidential", codes, seconds=1)
    assert (type(crash), "crashed its worker" in str(crash)) == (DocumentError, True)
    assert ("took over 1 seconds" in str(hang), "KeyError" in str(fault)) == (True, True)
    assert sound == "ConfidentialConfidential"
    with pytest.raises(EngineError, match=r"On the worker tcp://127.*No OCR engine"):
        list(remote.map(job, "", ["__import__('docsort.ocr.engine').ocr.engine.canonical('x')"], seconds=9))

    def keep_spills(dask_worker):
        files = dask_worker.data.slow.data.d

        class Kept(type(files)):
            def __setitem__(self, key, frames):
                dask_worker.spills = getattr(dask_worker, "spills", b"") + b"".join(frames)
                super().__setitem__(key, frames)

        files.__class__ = Kept

    dask.client.run(keep_spills)
    assert list(remote.map(job, "Confidential", ["state * 99"], seconds=9)) == ["Confidential" * 99]
    [spills] = dask.client.run(lambda dask_worker: dask_worker.spills).values()
    assert (len(spills) > 1200, b"Confidential" in spills) == (True, False)
    assert "Confidential" not in dask.log.read_text()


@pytest.mark.parametrize(("padding", "ahead"), [(0, 32), (300_000, 4)])
def test_work_in_flight_is_bounded_in_count_and_bytes(remote, job, monkeypatch, padding, ahead):
    monkeypatch.setattr(pool, "_AHEAD_BYTES", 1_000_000)
    taken = []
    codes = (taken.append(number) or f"{number} #{'x' * padding}" for number in range(10**6))
    assert (next(remote.map(job, None, codes, seconds=9)), len(taken)) == (0, ahead)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_worker_that_joins_helps_and_its_death_loses_nothing(dask, remote, job, how):
    before, seen, done = deliveries(dask), [], []

    def codes():
        while len(done) < 10:
            yield f"time.sleep(0.05) or (state + {len(seen)}, os.getppid())"
            seen.append(None)

    answers = remote.map(job, 100, codes(), seconds=30)
    numbers, late = [next(answers)[0]], dask.worker()
    for number, pid in answers:
        numbers.append(number)
        if pid == late.pid and not done:
            [child] = late.children()
            late.send_signal(how)
        if pid == late.pid or done:
            done.append(number)
    assert numbers == list(range(100, 100 + len(seen)))
    assert deliveries(dask) - before == 2
    late.wait(30)
    until(lambda: not child.is_running() or child.status() == "zombie")


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_client_that_is_stopped_leaves_nothing(dask, sorter, demo, tmp_path, how, code):
    for number in range(200):
        (tmp_path / str(number)).symlink_to(next(iter(demo[1])))
    command = [*COMMAND, "classify", tmp_path, "--model", sorter.folder, "--cluster", dask.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(how)
        said = INTERRUPTED if how == signal.SIGINT else ""
        assert (process.communicate(timeout=20)[1].strip(), process.returncode) == (said, code)
    until(lambda: is_bare(dask))


@pytest.mark.parametrize("scheme", ["tcp", "tls"])  # The second also lacks a certificate.
def test_an_unreachable_scheduler_is_a_message(sorter, scheme):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}"
        done = run("classify", __file__, "--model", sorter.folder, "--cluster", address, code=2, timeout=30)
    [line] = done.stderr.splitlines()
    assert line.startswith(f"{address}: no Dask scheduler can be reached")


def test_no_workers_wrong_workers_and_a_dying_scheduler(tmp_path_factory, sorter, demo, job, monkeypatch):
    with started(tmp_path_factory) as dask, closing(Pool(cluster=dask.address)) as remote:
        with monkeypatch.context() as patch:
            patch.setattr(scheduler, "EMPTY_SECONDS", 0.5)
            with pytest.raises(ClusterError, match=r"has no workers\. Start one: dask worker tcp://127"):
                list(remote.map(job, None, ["1"], seconds=9))

        (old := dask.folder / "old" / "docsort-0.0.1.dist-info").mkdir(parents=True)
        (old / "METADATA").write_text("Name: docsort\nVersion: 0.0.1\n")
        dask.worker(first=old.parent)
        dask.client.wait_for_workers(1, 30)
        with pytest.raises(ClusterError, match=r"has docsort 0\.0\.1 on Python 3\.\d+\. Install docsort"):
            list(remote.map(job, None, ["1"], seconds=9))

        shutil.rmtree(old)
        dask.client.run(exec, "import sys; sys.saved, sys.path = sys.path, []")
        with pytest.raises(ClusterError, match="has no docsort"):
            list(remote.map(job, None, ["1"], seconds=9))

        dask.client.run(exec, "import sys; sys.path = sys.saved")
        dask.client.close()
        command = [*COMMAND, "classify", demo[0], "--model", sorter.folder, "--cluster", dask.address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            process.stdout.readline()
            dask.scheduler.kill()
            [line] = process.communicate(timeout=20)[1].splitlines()
        assert (process.returncode, "the cluster failed during the run" in line) == (2, True)


def test_dask_is_needed_only_for_a_cluster(sorter, demo):
    script = "import sys; sys.modules.update(dask=None, distributed=None); import docsort.cli as c; c.main()"
    command = [sys.executable, "-c", script, "classify", next(iter(demo[1])), "--model", sorter.folder]
    assert subprocess.run(command, capture_output=True).returncode == 0
    done = subprocess.run([*command, "--cluster", "tcp://127.0.0.1:0"], capture_output=True, text=True)
    assert (done.returncode, "pip install '.[cluster]'" in done.stderr) == (2, True)
