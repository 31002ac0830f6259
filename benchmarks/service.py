"""`docsort serve` beside the command line: throughput, the time that an answer takes, and memory."""

import argparse
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import httpx
import paperwork
import psutil
from speed import learn

from docsort.evaluation.corpus import Corpus

CLIENTS = 8
DOCSORT = [sys.executable, "-m", "docsort"]


@contextmanager
def serving(*options: object) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    command = [*DOCSORT, "serve", "--port", "0", *map(str, options)]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        url = next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))
        threading.Thread(target=process.stderr.read, daemon=True).start()
        try:
            with httpx.Client(base_url=url, timeout=300, trust_env=False) as http:
                yield http, process
        finally:
            process.terminate()


def by_command(*arguments: object) -> float:
    """Documents a second from its first answer on, since a service does not start for each batch."""
    command = [*DOCSORT, *map(str, arguments), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        times = [time.perf_counter() for _ in process.stdout]
    return (len(times) - 1) / (times[-1] - times[0])


def by_http(http: httpx.Client, files: list[Path], route: str = "/api/classify") -> float:
    def post(file: Path) -> None:
        http.post(route, files={"file": (file.name, file.read_bytes())}).raise_for_status()

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(post, files))
    return len(files) / (time.perf_counter() - start)


def by_hot_folder(inbox: Path, files: list[Path]) -> float:
    """From the first byte written to the last file gone, so with the wait for each to be whole."""
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as scanners:
        list(scanners.map(lambda file: shutil.copyfile(file, inbox / file.name), files))
    while any(inbox.iterdir()):
        time.sleep(0.2)
    return len(files) / (time.perf_counter() - start)


def prepare(folder: Path, scratch: Path, count: int) -> list[Path]:
    """A model of five examples a type. The other files, strangers too, are repeated up to the count."""
    corpus = Corpus.read(folder)
    [examples] = corpus.draws(5, 1, 0)
    learn(corpus, examples, scratch)
    rest = sorted((file for file in corpus.truth if file not in examples), key=lambda file: file.name)
    (scratch / "files").mkdir()
    for number, file in enumerate(islice(cycle(rest), count)):
        # Bytes after the end change no picture, and keep any cache from helping.
        (scratch / f"files/{number:05}{file.suffix}").write_bytes(
            file.read_bytes() + b"\n" * (number // len(rest))
        )
    return sorted((scratch / "files").iterdir())


def throughput(folder: Path, scratch: Path, count: int, rounds: int) -> str:
    files, model, rows = prepare(folder, scratch, count), scratch / "model", []
    for number in range(rounds):
        classify = by_command("classify", scratch / "files", "--model", model)
        sort = by_command("sort", scratch / "files", "--model", model, "--into", scratch / f"copied{number}")
        options = "--model", model, "--watch", scratch / "inbox", "--into", scratch / f"sorted{number}"
        with serving(*options) as (http, _):
            by_http(http, files[:CLIENTS])
            posted, dropped = by_http(http, files), by_hot_folder(scratch / "inbox", files)
        with serving("--model", model, "--into", scratch / f"uploaded{number}") as (http, _):
            by_http(http, files[:CLIENTS])
            uploaded = by_http(http, files, "/api/documents")
        rows.append((classify, *(each / classify for each in (sort, posted, uploaded, dropped))))
    rates, *shares = zip(*rows, strict=True)
    cells = (f"{median(own):.0%} ({min(own):.0%} to {max(own):.0%})" for own in shares)
    return f"| {folder.name} | {median(rates):.1f} | {' | '.join(cells)} |"


def memory(folder: Path, scratch: Path, count: int) -> str:
    files, sizes = prepare(folder, scratch, count // 5), []
    with serving("--model", scratch / "model", "--into", scratch / "sorted") as (http, process):
        for _ in range(5):
            by_http(http, files)
            workers = max(worker.memory_info().rss for worker in process.children())
            sizes.append(f"{process.memory_info().rss / 1e6:.0f} + {workers / 1e6:.0f}")
    return f"MB of the server + its largest worker, after each fifth of {count} requests: {', '.join(sizes)}"


def answering(folder: Path, scratch: Path, waiting: int, answers: int) -> Iterator[str]:
    """A person names a new type each second, with the requests that the page makes."""
    prepare(folder, scratch, 0)
    (tray := scratch / "sorted/_unknown").mkdir(parents=True)
    for number in range(waiting + 4 * answers):
        (tray / f"{number // 4}-{number % 4}.pdf").write_bytes(paperwork.document(number // 4 * 4, number))
    with serving("--model", scratch / "model", "--into", scratch / "sorted") as (http, _):
        while (status := http.get("/api/status").json())["unread"] + status["undecided"]:
            time.sleep(1)
        times: dict[str, list[float]] = {"The answer": [], "The next documents": [], "Their grounds": []}

        def timed(label: str, method: str, path: str, body: object = None) -> httpx.Response:
            reply = http.request(method, path, json=body).raise_for_status()
            times[label].append(1000 * reply.elapsed.total_seconds())
            return reply

        for _ in range(answers):
            turn = time.perf_counter()
            hand = timed("The next documents", "POST", "/api/reviews/next", {"reviewer": "a"}).json()
            for each in hand:
                timed("Their grounds", "GET", f"/api/reviews/{each['id']}")
            http.get(f"/api/reviews/{hand[-1]['id']}/pages/1").raise_for_status()
            time.sleep(max(0, turn + 1 - time.perf_counter()))
            given = {"reviews": [hand[0]["id"]], "type": hand[0]["name"].split("-")[0]}
            timed("The answer", "POST", "/api/answers", given)
        status = http.get("/api/status").json()
    left = status["review"] + status["unknown"]
    for label, own in times.items():
        yield f"| {label} | {median(own):.0f} | {quantiles(own, n=20)[-1]:.0f} | {max(own):.0f} |"
    yield f"{left} still waited after {answers} answers, which cleared {status['cleared']}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="the first also serves for answers and memory")
    parser.add_argument("--files", type=int, default=600)
    parser.add_argument("--rounds", type=int, default=3)
    parts = ["throughput", "answers", "memory"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    asked = parser.parse_args()
    if "throughput" in asked.parts:
        print("| Corpus | `classify`, a second | `sort` | `/api/classify` | `/api/documents` | Hot folder |")
        print("|---|--:|--:|--:|--:|--:|")
        for folder in asked.corpora:
            with TemporaryDirectory() as scratch:
                print(throughput(folder, Path(scratch), asked.files, asked.rounds), flush=True)
    if "answers" in asked.parts:
        print("| Request, ms | Median | 95th percentile | Slowest |\n|---|--:|--:|--:|")
        with TemporaryDirectory() as scratch:
            print(*answering(asked.corpora[0], Path(scratch), 1000, 100), sep="\n", flush=True)
    if "memory" in asked.parts:
        with TemporaryDirectory() as scratch:
            print(memory(asked.corpora[0], Path(scratch), 5000))


if __name__ == "__main__":
    main()
