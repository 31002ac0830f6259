"""How quick a sorted folder of a million documents is: searching, the overview, and sorting one more file."""

import argparse
import hashlib
import json
import random
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from service import DOCSORT, serving

import docsort
from docsort.archive.documents import Document, Kind, timestamp
from docsort.demo import TAUGHT, draw_pdf, draw_scan
from docsort.model.database import transaction
from docsort.sorter.auditing.audit import SHARE

TYPES = [*TAUGHT, *(f"supplier-{letter}" for letter in "abcdefghijklm")]
DAYS = 30  # All documents fall in the overview's period, which is its slowest case.


def fill(sorter: docsort.Sorter, root: Path, documents: int) -> None:
    """Enter documents with twelve lines each, and an empty file for each. No spot check is ever answered."""
    chance, folder = random.Random(0), sorter.sorted_folder(root)
    words = ["".join(chance.choices("abcdefghiklmnoprstu", k=chance.randint(4, 9))) for _ in range(20_000)]
    fixed = {type: [" ".join(chance.sample(words, 3)) for _ in range(9)] for type in TYPES}
    folder.prepare()
    archive, start = folder.archive, time.time() - (DAYS - 1) * 86400
    for type in TYPES:
        (root / type).mkdir()
    with archive.transaction(), transaction(sorter.folder, write=True) as model:
        for number in range(documents):
            type, name = chance.choice(TYPES), f"scan-{number:07}.pdf"
            content = hashlib.sha256(name.encode()).hexdigest()
            (path := root / type / name).touch()
            texts = [
                *fixed[type],
                f"Invoice {number}",
                " ".join(chance.sample(words, 2)),
                f"Total {number / 100}",
            ]
            lines = {
                1: [[[412.5, 96.25 * row, 380.0, 31.5, 0.0], text, 0.99] for row, text in enumerate(texts)]
            }
            archive.query("INSERT INTO readings VALUES (?, '', ?)", content, json.dumps(lines))
            filed = timestamp(start + number / documents * (DAYS - 1) * 86400)
            document = Document(
                content=content, source=f"inbox/{name}", folder=type, name=name, status="accepted"
            )
            document = replace(
                document, type=type, filed=filed, ingested=True, modified=path.stat().st_mtime_ns
            )
            archive.save(None, document, Kind.FILED)
            if chance.random() < SHARE:
                row = content, type, bytes(path.absolute())
                model.execute(
                    "INSERT INTO offers (id, type, confidence, path, size) VALUES (?, ?, 0.99, ?, 0)", row
                )
    folder.refresh()


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - began)


def command(*arguments: object) -> None:
    subprocess.run([*DOCSORT, *map(str, arguments)], check=True, capture_output=True)


def measure(scratch: Path, documents: int, rounds: int) -> None:
    model, root, empty_model = scratch / "model", scratch / "sorted", scratch / "other-model"
    if not root.exists():
        for each in (model, empty_model):
            with docsort.Sorter(each) as sorter:
                for kind in TAUGHT:
                    sorter.learn(kind, [draw_pdf(kind, seed) for seed in range(5)])
        fill(docsort.Sorter(model), root, documents)

    def show(label: str, action: Callable[[], object]) -> None:
        times = [milliseconds(action) for _ in range(rounds)]
        print(f"| {label} | {median(times):.0f} | {max(times):.0f} |", flush=True)

    print("| Request, ms | Median | Slowest |\n|---|--:|--:|")
    show("`docsort --version`", lambda: command("--version"))
    for words in (["scan-0000777"], ["invoice", "77777", "--status", "accepted"]):
        show(
            f"`docsort find {' '.join(words)}`",
            lambda words=words: command("find", *words, "--into", root, "--model", model),
        )
    with serving("--model", model, "--into", root) as (http, process):
        while process.cpu_percent(3) > 10:  # Its first look at every file.
            pass
        for query in (
            "",
            "q=77777",
            "q=invoice",
            "q=hotel",
            "q=invoice&type=hotel-bill",
            f"since={timestamp(time.time() - 9 * 86400)[:10]}",
        ):
            show(
                f"`GET /api/documents?{query}`",
                lambda query=query: http.get(f"/api/documents?{query}").raise_for_status(),
            )
        for path in ("/api/overview", "/api/status"):
            show(f"`GET {path}`", lambda path=path: http.get(path).raise_for_status())
    seeds, times = count(time.time_ns() % 10**6), {True: [], False: []}
    for _ in range(rounds):
        draw_scan("hotel-bill", seed := next(seeds))[0].save(scan := scratch / f"{seed}.jpg")
        for is_full in times:
            places = (
                (root, "--model", model) if is_full else (scratch / f"empty-{seed}", "--model", empty_model)
            )
            times[is_full].append(
                milliseconds(lambda scan=scan, places=places: command("sort", scan, "--into", *places))
            )
    full, empty = median(times[True]), median(times[False])
    print(f"\nOne more file takes {full:.0f} ms, {full / empty:.2f} times as long as in an empty folder.")
    print(f"The archive takes {(root / '.docsort-filings').stat().st_size / documents:.0f} bytes a document.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="fill this folder once, and use it again")
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch:
        measure(asked.keep or Path(scratch), asked.documents, asked.rounds)


if __name__ == "__main__":
    main()
