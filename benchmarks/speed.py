"""The whole `docsort classify` process beside Tesseract reading page 1 of the same files."""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import peers
import psutil

from docsort.evaluation.corpus import Corpus
from docsort.methods import METHODS

LEARNED = 60  # The count of examples whose learning is timed.


class Run(NamedTuple):
    seconds: float
    megabytes: list[float]  # The largest worker's resident memory, sampled over the run.


def docsort(*arguments: object) -> Run:
    command = [sys.executable, "-m", "docsort", *map(str, arguments)]
    start, samples = time.perf_counter(), [0.0]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error, ValueError):
            samples.append(max(worker.memory_info().rss for worker in process.children()) / 1e6)
        with suppress(psutil.TimeoutExpired):
            process.wait(0.25)
    if process.returncode:
        raise SystemExit(f"docsort {arguments[0]} ended with code {process.returncode}")
    return Run(time.perf_counter() - start, samples)


def tesseract_seconds(files: list[Path], jobs: int, scratch: Path) -> float:
    images = [peers.as_image(file, scratch) for file in files]
    start = time.perf_counter()
    peers.tesseract(images, jobs, first_page_only=True)
    return time.perf_counter() - start


def learn(corpus: Corpus, examples: list[Path], folder: Path, *options: object) -> Run:
    for number, file in enumerate(examples):
        own = folder / "examples" / str(corpus.truth[file])
        own.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, own / str(number))
    return docsort("learn", folder / "examples", "--model", folder / "model", *options)


def measure(folder: Path, scratch: Path, jobs: int, seed: int, methods: list[str]) -> Iterator[str]:
    corpus = Corpus.read(folder)
    [examples] = corpus.draws(5, 1, seed)
    known = [file for file, name in corpus.truth.items() if name and file not in examples]
    unknown = [file for file, name in corpus.truth.items() if not name]
    timed = [file for file, name in corpus.truth.items() if name][:LEARNED]
    slow, slower = (tesseract_seconds(files, jobs, scratch) for files in (known, unknown))
    for method in methods:
        home, teaching = scratch / method, ("--jobs", jobs, "--method", method)
        learning = learn(corpus, timed, home / "timed", *teaching)
        first = docsort("classify", known[0], "--model", home / "timed/model")
        learn(corpus, examples, home, *teaching)
        options = "--json", "--model", home / "model", "--jobs", jobs
        alone, mixed = docsort("classify", *known, *options), docsort("classify", *known, *unknown, *options)
        yield (
            f"| {folder.name} | `{method}` | {len(known) / alone.seconds:.1f} "
            f"| {slow / alone.seconds:.1f} | {(slow + slower) / mixed.seconds:.1f} "
            f"| {learning.seconds:.1f} | {first.seconds:.1f} "
            f"| {max(mixed.megabytes + learning.megabytes):.0f} |"
        )


def long_batch(folder: Path, scratch: Path, jobs: int, count: int) -> str:
    """The corpus over and over, through links, with the model that `measure` left."""
    files, batch = list(Corpus.read(folder).truth), scratch / "batch"
    batch.mkdir()
    for number in range(count):
        (batch / f"{number:06}").symlink_to(files[number % len(files)].resolve())
    used = docsort("classify", batch, "--model", scratch / "model", "--jobs", jobs).megabytes
    quarters = [max(used[part * len(used) // 4 : (part + 1) * len(used) // 4]) for part in range(4)]
    return (
        f"Worker MB in each quarter of {count} files of {folder.name}: {[round(peak) for peak in quarters]}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["default"])
    parser.add_argument("--long", type=int, metavar="N", help="also follow memory over N files")
    asked = parser.parse_args()
    notes = [f"--help: {min(docsort('--help').seconds for _ in range(3)):.2f} s"]
    print("| Corpus | Method | A second | Times Tesseract | With unknown |", end=" ")
    print(f"Learn {LEARNED}, s | First answer, s | Worker, MB |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for folder in asked.corpora:
        with TemporaryDirectory() as scratch:
            for row in measure(folder, Path(scratch), asked.jobs, asked.seed, asked.methods):
                print(row, flush=True)
            if asked.long:
                notes.append(long_batch(folder, Path(scratch, asked.methods[0]), asked.jobs, asked.long))
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
