"""Pictures of scans are readable by their owner alone, and contact sheets go when their scans do."""

import hashlib
import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from commands import COMMAND, run
from PIL import Image

import docsort
from docsort import privacy
from docsort.cli import output
from docsort.demo import draw_pdf
from docsort.errors import UsageError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix permissions")


@pytest.fixture(autouse=True)
def open_umask(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    earlier = os.umask(0)
    yield
    os.umask(earlier)


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def scans(folder, kind):
    Path(folder).mkdir(parents=True, exist_ok=True)
    paths = [Path(folder, f"{kind}{seed}.pdf") for seed in range(2)]
    for seed, path in enumerate(paths):
        path.write_bytes(draw_pdf(kind, seed))
    return paths


def sheet_of(folder, **places):
    [group] = docsort.discover(folder, jobs=1, **places).groups
    return group.sheet


def write_sheet(path, comment):
    Image.new("L", (8, 8)).save(path, "JPEG", comment=comment)
    return Path(path)


def test_the_picture_and_the_report_replace_open_files_with_private_ones():
    [scan, _] = scans("corpus/bill", "water-bill")
    scans("corpus/ticket", "parking-ticket")
    Path("docsort-model").mkdir()
    Path("docsort-model/rules.toml").write_text("characteristics.one.page_count = 1\ntypes.t.has = 'one'")
    Path("why.png").touch()
    Path("report.html").touch()
    run("explain", scan, "--image", "why.png")
    run("evaluate", "corpus", "--shots", 1, "--repeats", 1, "--jobs", 1, "--report", "report.html")
    assert (mode("why.png"), mode("report.html")) == (0o600, 0o600)
    piped = subprocess.check_output([*COMMAND, "explain", scan, "--image", "/dev/stdout"])
    assert Path("why.png").read_bytes() in piped


def test_no_other_name_of_an_earlier_file_shows_the_picture():
    Path("earlier").write_bytes(b"earlier")
    Path("hard").hardlink_to("earlier")
    Path("soft").symlink_to("earlier")
    output.save(Path("soft"), b"picture", "picture")
    assert (Path("earlier").read_bytes(), mode("earlier")) == (b"picture", 0o600)
    assert Path("hard").read_bytes() == b"earlier"


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/fd to be links")
def test_an_output_without_a_name_is_written_into():
    with tempfile.TemporaryFile() as file:
        output.save(Path(f"/dev/fd/{file.fileno()}"), b"picture", "picture")
        assert file.read() == b"picture"


@pytest.mark.parametrize("read_only", ["folder", "folder/report.html"])
def test_a_file_that_cannot_be_replaced_is_left_as_it_was(read_only):
    Path("folder").mkdir()
    (report := Path("folder/report.html")).write_bytes(b"earlier")
    Path(read_only).chmod(0o555)
    if os.access(read_only, os.W_OK):
        pytest.skip("root may write anywhere")
    with pytest.raises(UsageError, match="cannot be written"):
        output.save(report, b"report", "report")
    assert "cannot be written" in run("evaluate", "absent", "--report", report, code=2).stderr
    assert report.read_bytes() == b"earlier"


def test_a_sheet_is_private_and_records_its_scans():
    hashes = [hashlib.sha256(path.read_bytes()).hexdigest() for path in scans("inbox", "water-bill")]
    sheet_of("inbox", sheets="sheets").chmod(0o666)
    sheet = sheet_of("inbox", sheets="sheets")
    assert mode(sheet) == 0o600
    with Image.open(sheet) as image:
        assert all(each.encode() in image.info["comment"] for each in hashes)
    privacy.remove_sheets(sheet.parent, hashes[1:])
    assert not sheet.exists()


@pytest.mark.parametrize("remove", [Path.unlink, lambda path: path.write_bytes(b"another scan")])
def test_a_later_run_deletes_only_the_sheets_of_scans_that_are_gone(remove):
    [bill, _], _ = scans("bills", "water-bill"), scans("tickets", "parking-ticket")
    bills, tickets = sheet_of("bills", sheets="sheets"), sheet_of("tickets", sheets="sheets")
    assert bills.exists()
    remove(bill)
    write_sheet("sheets/without a record.jpg", b"docsort contact sheet")
    photo = write_sheet("sheets/photo.jpg", b"holiday")
    docsort.discover([], sheets="sheets", jobs=1)
    assert set(Path("sheets").iterdir()) == {tickets, photo}


def test_a_sheet_stays_while_its_scans_are_filed():
    scans("out/_unknown", "water-bill")
    [group] = docsort.discover("out/_unknown", into="out", jobs=1).groups
    group.folder.rename("out/renamed")
    docsort.discover([], into="out", jobs=1)
    assert group.sheet.exists()
    shutil.rmtree("out/renamed")
    docsort.discover([], into="out", jobs=1)
    assert not group.sheet.exists()


@pytest.mark.parametrize("path", ["scan.pdf", "ü" * 400, "ü" * 2000], ids=["short", "long", "too long"])
def test_remove_sheets_touches_no_other_file(path):
    comment = privacy.sheet_comment([privacy.ShownScan("a" * 64, 1, path)] * 24)
    Path("below").mkdir()
    write_sheet("other.jpg", privacy.sheet_comment([privacy.ShownScan("b" * 64, 1, "a" * 64)]))
    write_sheet("photo.jpg", b"a" * 64)
    write_sheet("damaged.jpg", comment[:40])
    Path("link.jpg").symlink_to(write_sheet("below/sheet.jpg", comment))
    Path("text.jpg").write_bytes(comment)
    os.mkfifo("pipe.jpg")
    others = set(Path().rglob("*"))
    write_sheet("sheet.jpg", comment)
    privacy.remove_sheets(Path(), {"a" * 64})
    privacy.remove_sheets(Path("absent"), {"a" * 64})
    assert set(Path().rglob("*")) == others
