"""The folder loop and the audit, through the command."""

import shutil
from pathlib import Path

from commands import records, run

import docsort
from docsort.demo import UNTAUGHT, draw_pdf
from docsort.sorter.auditing import audit


def test_from_sorting_to_a_measured_rate(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCSORT_MODEL", str(model))
    monkeypatch.setattr(audit, "SHARE", 1)
    Path("inbox").mkdir()
    for number, kind in enumerate([UNTAUGHT, *["parking-ticket"] * 4]):
        Path(f"inbox/{number}.pdf").write_bytes(draw_pdf(kind, 40 + number))
    with docsort.Sorter(model, jobs=1) as sorter:
        docsort.sort_files(sorter, "inbox", "out")
        assert sorter.learn_folder("out") == []
    assert "4 filed documents" in run("sort", "inbox/1.pdf", "--into", "out", "--jobs", 1).stderr
    Path("out/water").mkdir()
    for name in ("_unknown/0.pdf", "parking-ticket/1.pdf"):
        shutil.move(f"out/{name}", "out/water")
    assert [each["path"] for each in records("learn", "out")] == ["out/water/0.pdf", "out/water/1.pdf"]
    assert "Nothing new to learn" in run("learn", "out").stderr
    done = run("audit", "--tolerate", "5 %", "--right", "inbox/0.pdf", "inbox/2.pdf", code=1)
    assert "0.pdf: was not offered" in done.stderr
    assert all(part in done.stdout for part in ("1 of 2 misfiled", "too few", "out/parking-ticket/4.pdf"))
    [report] = records("audit", "--ask", input="nonsense\nn\nn\n")
    assert (report["tolerance"], report["tightening"]["wrong"], report["waiting"]) == (0.05, 3, [])
