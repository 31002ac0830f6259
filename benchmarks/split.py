"""`docsort split` on batches joined from held-back documents: its cuts, its speed and its memory."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import accumulate, cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import peers
import psutil
from batches import Document, Score, runs, score
from speed import learn

import docsort
from docsort.evaluation.corpus import Corpus
from docsort.reading.excerpts import open_pages, write_pages


def join(files: list[Path], target: Path, most: int | None = None) -> list[int]:
    """Returns each file's count of pages. With `most`, they are repeated up to so many pages."""
    with ExitStack() as stack:
        sources = [stack.enter_context(open_pages(file)) for file in files]
        pages = [(source, number + 1) for source in sources for number in range(len(source))]
        write_pages(list(islice(cycle(pages), most or len(pages))), target)
        return [*map(len, sources)]


def split(batch: Path, scratch: Path, *options: object) -> tuple[list[dict], float, list[float]]:
    """The whole process: its documents, its seconds, and the peak MB of itself and of its largest worker."""
    command = [sys.executable, "-m", "docsort", "split", batch, "--json", "--model", scratch / "model"]
    start, peaks = time.perf_counter(), np.zeros(2)
    with (scratch / "output").open("w+") as output:
        process = psutil.Popen([*command, *options], stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error, ValueError):
                workers = max(worker.memory_info().rss for worker in process.children())
                peaks = np.maximum(peaks, [process.memory_info().rss / 1e6, workers / 1e6])
            with suppress(psutil.TimeoutExpired):
                process.wait(0.2)
        seconds, _ = time.perf_counter() - start, output.seek(0)
        return [*map(json.loads, output)], seconds, peaks.tolist()


def baseline(batch: Path, scratch: Path, count: int, length: int) -> list[Document]:
    """A cut after each so many pages, and docsort's type for each piece."""
    pieces = runs(range(1, count + 1, length), count + 1)
    with docsort.Sorter(scratch / "model") as sorter:
        files = sorter.cutter.write(scratch, [(str(own[0]), [(batch, k) for k in own]) for own in pieces])
        return [*map(Document, pieces, (each.best for each in sorter.classify_many(files)), strict=True)]


def measure(folder: Path, repeats: int) -> Iterator[str]:
    corpus, scores, rates = Corpus.read(folder), dict[str, list[Score]](), []
    for repeat, examples in enumerate(corpus.draws(5, repeats, 0)):
        with TemporaryDirectory() as name:
            scratch, rest = Path(name), [file for file in corpus.truth if file not in examples]
            learn(corpus, examples, scratch)
            Random(repeat).shuffle(rest)
            *starts, end = accumulate(join(rest, batch := scratch / "batch"), initial=1)
            true = [*map(Document, runs(starts, end), map(corpus.truth.get, rest), strict=True)]
            lines, seconds, _ = split(batch, scratch, "--into", scratch / "sorted")
            found = (
                Document(tuple(each["page_numbers"]), each["best"], bool(each["type"]), bool(each["doubts"]))
                for each in lines
            )
            scores.setdefault("docsort", []).append(score(true, list(found)))
            if not repeat:
                began, _ = time.perf_counter(), peers.tesseract(rest, 2, first_page_only=False)
                slow = (end - 1) / (time.perf_counter() - began)
                for label, length in (("At every page", 1), ("At every second page", 2)):
                    scores[label] = [score(true, baseline(batch, scratch, end - 1, length))]
            rates.append((end - 1) / seconds)
    for label, own in scores.items():
        f1, *shares = np.mean(own, axis=0)
        cells = [f"{f1:.3f}", *(f"{100 * share:.1f}" for share in shares)]
        cells = [*cells, f"{np.mean(rates):.1f}", f"{np.mean(rates) / slow:.1f}"]
        yield f"| {folder.name} | {label} | {' | '.join(cells if label == 'docsort' else cells[:2])} |"


def memory(folder: Path) -> Iterator[str]:
    corpus = Corpus.read(folder)
    [examples] = corpus.draws(5, 1, 0)
    with TemporaryDirectory() as name:
        learn(corpus, examples, scratch := Path(name))
        for count in (200, 2000):
            join([file for file in corpus.truth if file not in examples], scratch / "batch", count)
            _, seconds, (own, worker) = split(scratch / "batch", scratch, "--into", scratch / str(count))
            yield f"{folder.name}, {count} pages: {count / seconds:.1f} a second, {own:.0f} + {worker:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="each all TIFF, or all PDF")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--memory", action="store_true", help="compare 200 pages with 2,000 instead")
    asked = parser.parse_args()
    if not asked.memory:
        print("| Corpus | Cuts | F1 | Whole, % | Doubted, % | Miscut, % | Pages a second | Times Tesseract |")
        print("|---|---|--:|--:|--:|--:|--:|--:|")
    for folder in asked.corpora:
        print(*(memory(folder) if asked.memory else measure(folder, asked.repeats)), sep="\n", flush=True)


if __name__ == "__main__":
    main()
