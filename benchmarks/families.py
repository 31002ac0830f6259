"""Draws a corpus of look-alikes: invented senders with six kinds each, and agencies with four forms."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from docsort.demo import Sheet, scan, to_pdf
from docsort.demo.families import CHANGES, KINDS, Sender, cover_sheet
from docsort.demo.form_families import FORMS, Agency
from docsort.demo.scanner import DPI

CHANGED = 0.2  # The share of documents with a stamp, a new logo, a new address or a new edition.
TWO_PAGES = 0.06
SISTERS = 3  # Invoices of a company that differs from each sender only in its name. They are never taught.
COVER_STYLES = 6  # Cover sheets are never taught by themselves. Fitting puts them before other documents.
COARSE = 0.6  # A coarse scan has this share of the resolution.


def save(sheets: list[Sheet], stem: Path, chance: Random) -> None:
    """Write a document as a grey scan, a 1-bit scan or a coarse scan."""
    pages = scan(to_pdf(sheets), chance.randrange(10**9))
    stem.parent.mkdir(parents=True, exist_ok=True)
    form = chance.choice(["grey", "1-bit", "coarse"])
    if form == "1-bit" or len(pages) > 1:
        first, *rest = (Image.fromarray(np.asarray(page) > 150) for page in pages)
        first.save(f"{stem}.tif", compression="group4", dpi=(DPI, DPI), save_all=True, append_images=rest)
    else:
        share = COARSE if form == "coarse" else 1
        size = round(pages[0].width * share), round(pages[0].height * share)
        pages[0].resize(size).save(f"{stem}.jpg", quality=60, dpi=(DPI * share, DPI * share))


def write_sender(folder: Path, number: int, files: int) -> None:
    sender, chance = Sender(number), Random(f"sender's files {number}")
    for kind in KINDS:
        for seed in range(files):
            sheets = [sender.draw(kind, seed, chance.choice(CHANGES) if chance.random() < CHANGED else None)]
            if chance.random() < TWO_PAGES:
                sheets.append(sender.draw_second_page(kind, seed))
            save(sheets, folder / "known" / f"sender{number:03}.{kind}" / str(seed), chance)
    for seed in range(SISTERS):
        sheet = Sender(number, sister=True).draw(chance.choice(KINDS), seed)
        save([sheet], folder / "unknown" / f"sender{number:03}.sister" / str(seed), chance)


def write_agency(folder: Path, number: int, files: int) -> None:
    agency, chance = Agency(number), Random(f"agency's files {number}")
    for form in range(FORMS):
        for seed in range(files):
            save(
                [agency.draw(form, seed)],
                folder / "known" / f"agency{number:03}.form{form}" / str(seed),
                chance,
            )


def write_covers(folder: Path, style: int, files: int) -> None:
    for seed in range(files):
        stem = folder / "unknown" / f"cover{style:03}" / str(seed)
        save([cover_sheet(style, seed)], stem, Random(f"cover's file {style} {seed}"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0, help="the number of the first sender and agency")
    parser.add_argument("--senders", type=int, default=45)
    parser.add_argument("--agencies", type=int, default=16)
    parser.add_argument("--files", type=int, default=8, help="of each type")
    asked = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        jobs = [
            pool.submit(write, asked.folder, asked.first + offset, asked.files)
            for write, count in (
                (write_sender, asked.senders),
                (write_agency, asked.agencies),
                (write_covers, COVER_STYLES),
            )
            for offset in range(count)
        ]
    for job in jobs:
        job.result()


if __name__ == "__main__":
    main()
