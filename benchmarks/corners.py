"""Every kind of input through every interface, and how time and memory grow with the count of files."""

import argparse
import io
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pypdfium2 as pdfium
from PIL import Image
from service import by_hot_folder, by_http, serving
from speed import tesseract_seconds

import docsort
from docsort import demo

PAGES = ("form-en", "form-de", "hotel-bill", "form-fr")


def saved(image: Image.Image, format: str, **options: object) -> bytes:
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def colour_scan(number: int, format: str) -> bytes:
    page = demo.draw_scan(PAGES[number % len(PAGES)], number)[0].convert("RGB")
    return saved(page.resize((4960, 7016), Image.Resampling.BILINEAR), format, resolution=600, dpi=(600, 600))


def photo(number: int) -> bytes:
    table = Image.effect_noise((3024, 4032), 12).convert("RGB")
    page = demo.draw_scan(PAGES[number % len(PAGES)], number)[0].convert("RGBA").resize((2500, 3536))
    turned = page.rotate(4, Image.Resampling.BILINEAR, expand=True)
    table.paste(turned, (130, 160), turned)
    return saved(table, "JPEG", quality=90)


def long_pdf(number: int) -> bytes:
    whole = pdfium.PdfDocument.new()
    for page in range(500):
        whole.import_pages(pdfium.PdfDocument(demo.draw_pdf(PAGES[page % len(PAGES)], number + page)), [0])
    whole.save(file := io.BytesIO())
    return file.getvalue()


# Each kind's suffix, how many of it are timed, and how one is made.
INPUTS: dict[str, tuple[str, int, Callable[[int], bytes]]] = {
    "Receipts": (".jpg", 200, lambda number: saved(demo.draw_scan("receipt-grocer", number)[0], "JPEG")),
    "600 dpi colour JPEG": (".jpg", 64, lambda number: colour_scan(number, "JPEG")),
    "600 dpi colour PDF": (".pdf", 64, lambda number: colour_scan(number, "PDF")),
    "Phone photos, 12 MP": (".jpg", 64, photo),
    "Text PDFs": (".pdf", 400, lambda number: demo.draw_pdf(PAGES[number % len(PAGES)], number)),
    "500-page PDFs": (".pdf", 64, long_pdf),
}
DRAWN = 8


def write(kind: str, folder: Path, count: int = 0) -> list[Path]:
    """Bytes after the end change no picture, and keep any cache from helping."""
    suffix, usual, draw = INPUTS[kind]
    contents = [draw(1000 + number) for number in range(1 if draw is long_pdf else DRAWN)]
    folder.mkdir()
    for number in range(count or usual):
        padding = f"{number:b}".translate({ord("0"): " ", ord("1"): "\n"}).encode()
        (folder / f"{number:05}{suffix}").write_bytes(contents[number % len(contents)] + padding)
    return sorted(folder.iterdir())


def command(*arguments: object) -> tuple[float, float, float]:
    """Seconds, and the peak megabytes of the command and of its largest worker."""
    start, own, worker = time.perf_counter(), 0, 0
    line = [sys.executable, "-m", "docsort", *map(str, arguments)]
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            own = max(own, process.memory_info().rss)
            worker = max([worker, *(each.memory_info().rss for each in process.children())])
        with suppress(psutil.TimeoutExpired):
            process.wait(0.25)
    if process.returncode:
        raise SystemExit(f"docsort {arguments[0]} ended with code {process.returncode}")
    return time.perf_counter() - start, own / 1e6, worker / 1e6


def inputs(scratch: Path, model: Path) -> Iterator[str]:
    yield "| Input | Cold, s | Tesseract | `classify` | `sort` | Python | HTTP | Hot folder | Worker, MB |"
    yield "|---|--:|--:|--:|--:|--:|--:|--:|--:|"
    for number, kind in enumerate(INPUTS):
        (own := scratch / str(number)).mkdir()
        files = write(kind, own / "files")
        cold = command("classify", files[0], "--model", model)[0]
        peer = "" if "500" in kind else f"{DRAWN / tesseract_seconds(files[:DRAWN], 2, own):.1f}"
        classify, _, worker = command("classify", own / "files", "--model", model)
        sort = command("sort", own / "files", "--model", model, "--into", own / "copied")[0]
        with docsort.Sorter(model) as sorter:
            list(sorter.classify_many(files[:DRAWN]))
            start = time.perf_counter()
            list(sorter.classify_many(files))
            rates = [len(files) / seconds for seconds in (classify, sort, time.perf_counter() - start)]
        folders = "--model", model, "--watch", own / "inbox", "--into", own / "sorted"
        with serving(*folders, "--settle", 0.5) as (http, _):  # The usual wait would outlast the work.
            by_http(http, files[:DRAWN])
            rates += by_http(http, files), by_hot_folder(own / "inbox", files)
        cells = " | ".join(f"{rate:.1f}" for rate in rates)
        yield f"| {kind} | {cold:.1f} | {peer} | {cells} | {worker:.0f} |"
        shutil.rmtree(own)


def commands(scratch: Path, model: Path) -> Iterator[str]:
    examples, own = model.parent / "examples", shutil.copytree(model, scratch / "own")
    files, [long] = write("Receipts", scratch / "files"), write("500-page PDFs", scratch / "long", 1)
    lines = {
        "`--help`": ["--help"],
        "`types`": ["types", "--model", own],
        "`audit`": ["audit", "--model", own],
        "`explain`, with a picture": ["explain", files[0], "--image", scratch / "a.png", "--model", own],
        "`learn`, one file": ["learn", files[0], "--type", "extra", "--model", own],
        "`rename`": ["rename", "extra", "spare", "--model", own],
        "`forget`": ["forget", "spare", "--model", own],
        f"`learn`, {len(files)} receipts": [
            "learn",
            scratch / "files",
            "--type",
            "a",
            "--model",
            scratch / "new",
        ],
        f"`discover`, {len(files)} receipts": ["discover", scratch / "files", "--into", scratch / "groups"],
        "`evaluate`, the demo's examples": ["evaluate", examples, "--shots", 3],
        "`split`, 500 text pages": ["split", long, "--model", own],
    }
    yield from ("| Command | Seconds |", "|---|--:|")
    for name, line in lines.items():
        yield f"| {name} | {command(*line)[0]:.1f} |"


def growth(scratch: Path, model: Path, most: int) -> Iterator[str]:
    yield from ("| Command | Files | Seconds | Command, MB | Worker, MB |", "|---|--:|--:|--:|--:|")
    for count in (most // 10, most):
        write("Receipts", files := scratch / str(count), count)
        figures = command("sort", files, "--model", model, "--into", scratch / f"sorted{count}")
        yield f"| `sort` | {count:,} | {' | '.join(f'{each:.0f}' for each in figures)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=["inputs", "commands", "growth"])
    parser.add_argument("--most", type=int, default=10_000, help="files, for the table of growth")
    asked = parser.parse_args()
    tables = {"inputs": inputs, "commands": commands, "growth": lambda *both: growth(*both, asked.most)}
    with TemporaryDirectory() as folder:
        demo.write_demo(home := Path(folder, "demo"))
        command("learn", home / "examples", "--model", home / "model")
        for table in asked.tables:
            Path(folder, table).mkdir()
            for row in tables[table](Path(folder, table), home / "model"):
                print(row, flush=True)
            print()


if __name__ == "__main__":
    main()
