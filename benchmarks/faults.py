"""What docsort says of odd and damaged files, through the real command and under a memory cap.

    python benchmarks/faults.py FOLDER [--count 2000] [--seed 0] [--split]

It runs every file in FOLDER, and seeded damaged copies of the demo's scans in each format. It fails on a
traceback, a hang, a crashed worker, a refusal with no named cause, or a damaged copy that is called blank.
"""

import argparse
import io
import json
import re
import resource
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pillow_heif

from docsort import Sorter
from docsort.demo import TAUGHT, UNTAUGHT, draw_pdf, draw_scan, write_demo

MEMORY = 1_500_000_000  # For each process.
AT_ONCE = 250  # Damaged copies on the disk.
FORMATS = (
    *("JPEG", "PNG", "TIFF", "fax TIFF", "PDF", "fax PDF", "text PDF"),
    *("WEBP", "HEIC", "AVIF", "JPEG2000", "BMP", "GIF"),
)
HARMS = ("cut off", "flipped bytes", "zeroed block", "zeroed end", "damaged header")
OUTCOMES = ("refused", "right", "review", "unknown", "blank", "misfiled")
UNNAMED = re.compile("Please report|crashed its worker|took over")


@cache
def sound(kind: str, format: str) -> bytes:
    if format == "text PDF":
        return draw_pdf(kind, 0)
    pages, file = draw_scan(kind, 0), io.BytesIO()
    if format.startswith("fax"):
        pages = [page.point(lambda grey: 255 * (grey > 200)).convert("1") for page in pages]
    as_pdf = {"save_all": True, "append_images": pages[1:], "creationDate": None, "modDate": None}
    options = {
        "TIFF": {"save_all": True, "append_images": pages[1:], "compression": "tiff_lzw"},
        "fax TIFF": {"save_all": True, "append_images": pages[1:], "compression": "group4"},
        "PDF": as_pdf,
        "fax PDF": as_pdf,
        "AVIF": {"speed": 10},
        "JPEG2000": {"quality_layers": [20]},
        "WEBP": {"method": 0},
        "PNG": {"compress_level": 1},
    }
    if format == "HEIC":
        pillow_heif.from_pillow(pages[0].convert("RGB")).save(file, enc_params={"preset": "ultrafast"})
    else:
        pages[0].save(file, format.split()[-1], dpi=(200, 200), **options.get(format, {}))
    return file.getvalue()


def damaged(content: bytes, harm: str, chance: Random) -> bytes:
    data, start = bytearray(content), chance.randrange(len(content))
    if harm == "cut off":
        del data[start:]
    elif harm.startswith("zeroed"):
        end = start + chance.choice([512, 4096, 65536]) if harm == "zeroed block" else None
        data[start:end] = bytes(len(data[start:end]))
    else:
        # A PDF, and most TIFFs, keep their index at the end.
        places = range(len(data)) if harm == "flipped bytes" else [*range(100), *range(-100, 0)]
        for place in chance.sample(places, chance.choice([1, 4, 16])):
            data[place] ^= chance.randrange(1, 256)
    return bytes(data)


def copies(
    count: int, seed: int, kinds: tuple[str, ...] = (*TAUGHT, UNTAUGHT)
) -> Iterator[tuple[str, bytes]]:
    """Each is named after its number, type, harm and format."""
    chance, cases = Random(seed), list(product(kinds, HARMS, FORMATS))
    for number in range(count):
        kind, harm, format = cases[number % len(cases)]
        yield f"{number},{kind},{harm},{format}", damaged(sound(kind, format), harm, chance)


def run(command: list[str], folder: Path, model: Path) -> list[dict]:
    """The results, once it is sure that every file has one and every refusal a cause."""
    files = {str(path) for path in folder.rglob("*") if path.is_file()}
    done = subprocess.run(
        [sys.executable, "-m", "docsort", *command, str(folder), "--model", str(model), "--json"],
        capture_output=True,
        text=True,
        timeout=60 + 10 * len(files),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
    )
    results = [json.loads(line) for line in done.stdout.splitlines()]
    if done.returncode not in (0, 1) or "Traceback" in done.stderr:
        sys.exit(done.stderr)
    separators = re.findall("(.+): 0 documents", done.stderr)
    if missing := files - {each["path"] for each in results} - {*separators}:
        sys.exit(f"No result for {missing}.")
    return results


def outcome(result: dict) -> str:
    if result["type"]:
        return "right" if f",{result['type']}," in Path(result["path"]).name else "misfiled"
    return "refused" if result["status"] == "error" else result["status"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--split", action="store_true", help="Run split --into, and not classify.")
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        demo, model = Path(name, "demo"), Path(name, "model")
        write_demo(demo)
        with Sorter(model) as sorter:
            sorter.learn_folder(demo / "examples")
        command = ["split", "--into", f"{name}/sorted"] if given.split else ["classify"]
        results, made = run(command, given.folder, model), copies(given.count, given.seed)
        table = defaultdict(Counter, {given.folder.name: Counter(map(outcome, results))})
        for _ in range(0, given.count, AT_ONCE):
            with TemporaryDirectory(dir=name) as folder:
                for _, (file, content) in zip(range(AT_ONCE), made, strict=False):
                    Path(folder, file).write_bytes(content)
                results += (own := run(command, Path(folder), model))
            for each in own:
                table[each["path"].split(",")[-2]][outcome(each)] += 1
    print(f"| Files | {' | '.join(OUTCOMES)} |\n|---|{'--:|' * len(OUTCOMES)}")
    for row, counts in table.items():
        print(f"| {row} | {' | '.join(str(counts[each]) for each in OUTCOMES)} |")
    print("\n| Cause | Files |\n|---|--:|")
    causes = Counter(
        re.sub(r"[\d,]+ by [\d,]+", "N", each["reason"]) for each in results if outcome(each) == "refused"
    )
    for cause, count in causes.most_common():
        print(f"| {cause} | {count} |")
    for each in results:
        if outcome(each) in ("blank", "misfiled") or UNNAMED.search(each["reason"]):
            print(f"{Path(each['path']).name}: {each['reason']}", file=sys.stderr)
    copies_called_blank = sum(table[harm]["blank"] for harm in HARMS)
    sys.exit(copies_called_blank > 0 or any(UNNAMED.search(each["reason"]) for each in results))


if __name__ == "__main__":
    main()
