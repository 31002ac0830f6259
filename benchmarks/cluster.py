"""The CPU time that a document costs each part of a Dask cluster, which this starts on loopback."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

import psutil

import docsort
from docsort.evaluation.corpus import Corpus

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(*arguments: object) -> Iterator[psutil.Process]:
    process = psutil.Popen([sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK], stderr=DEVNULL)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def cpu_seconds(parts: list[list[psutil.Process]], action: Callable[[], object]) -> list[float]:
    def used() -> list[float]:
        return [sum(sum(process.cpu_times()[:2]) for process in part) for part in parts]

    before = used()
    action()
    return [end - start for start, end in zip(before, used(), strict=True)]


def measure(folder: Path, scratch: Path, threads: int) -> Iterator[str]:
    corpus, file = Corpus.read(folder), scratch / "scheduler.json"
    [examples] = corpus.draws(5, 1, 0)
    files = [each for each in corpus.truth if each not in examples]
    kilobytes = fmean(each.stat().st_size for each in files) / 1000
    with dask("scheduler", "--port", 0, "--scheduler-file", file) as scheduler:
        while not (file.exists() and file.read_text().endswith("}")):
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with (
            dask("worker", address, "--no-nanny", "--nthreads", threads) as worker,
            docsort.Sorter(scratch / "model", cluster=address) as sorter,
        ):
            list(sorter.learn_many((str(corpus.truth[each]), each) for each in examples))
            list(sorter.classify_many(examples[: 4 * threads]))  # Starting up is no document's cost.
            parts = [[psutil.Process()], [scheduler], [worker], worker.children()]
            for command, action in {
                "classify": lambda: list(sorter.classify_many(files)),
                "sort": lambda: docsort.sort_files(sorter, files, scratch / "sorted"),
            }.items():
                costs = " | ".join(f"{1000 * each / len(files):.1f}" for each in cpu_seconds(parts, action))
                yield f"| {folder.name} | {kilobytes:.0f} | `{command}` | {costs} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    print("| Corpus | A file, kB | Command | Client | Scheduler | Dask worker | LineText |")
    print("|---|--:|---|--:|--:|--:|--:|")
    for folder in options.corpora:
        with TemporaryDirectory() as scratch:
            for row in measure(folder, Path(scratch), options.threads):
                print(row, flush=True)


if __name__ == "__main__":
    main()
