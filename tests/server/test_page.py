"""The page in a browser, apart from the queue: a first pile, looking after types, and signing in."""

import pytest
from browsing import chromium, drop, names, scanned, tab, types
from playwright.sync_api import expect
from serving import documents, serving

from docsort.demo import draw_pdf, draw_scan


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def test_a_newcomer_gets_from_a_pile_to_sorted_folders(browser, tmp_path):
    (pile := tmp_path / "pile/inner").mkdir(parents=True)
    for kind, seeds in (("water-bill", (1, 2, 3)), ("parking-ticket", (4, 5))):
        for seed in seeds:
            (pile / f"{seed}.pdf").write_bytes(scanned(draw_scan(kind, seed)))
    for name in ("notes.txt", "Thumbs.db", ".hidden"):
        (pile / name).write_text("No scan.")
    into = tmp_path / "sorted"
    with serving("--model", tmp_path / "model", "--into", into) as server, tab(browser, server) as page:
        expect(heading := page.get_by_role("heading", name="Welcome to docsort")).to_be_visible()
        assert not drop(heading, {"astray.pdf": b""})
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose a folder").press("Enter")
        chooser.value.set_files(pile.parent)
        page.get_by_role("link", name="Name the groups").wait_for()
        expect(page.locator(".refused")).to_contain_text(["notes.txtThe file is not a PDF"])
        expect(page.get_by_text("6 of 6 files")).to_be_visible()
        page.keyboard.press("Enter")

        bills, tickets = (page.get_by_role("form", name=f"{count} documents alike") for count in (3, 2))
        expect(bills.get_by_role("button", name="File 3 documents")).to_be_visible()
        bills.get_by_role("checkbox", name="3.pdf").uncheck()
        bills.get_by_role("combobox").fill("water")
        tickets.get_by_role("combobox").fill("wrong")
        tickets.get_by_role("button", name="File 2 documents").click()
        expect(tickets).to_be_hidden()
        page.get_by_role("button", name="Undo").click()
        tickets.get_by_role("combobox").fill("parking")
        tickets.get_by_role("button", name="File 2 documents").click()
        expect(tickets).to_be_hidden()

        expect(bills.get_by_role("button", name="File 2 documents")).to_be_visible()
        expect(bills.get_by_role("combobox")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.locator("#groups-empty")).to_contain_text(str(into))
        assert (types(server), names(server, "water")) == ({"parking": 2, "water": 2}, ["1.pdf", "2.pdf"])
        assert {"parking/4.pdf", "parking/5.pdf", "water/1.pdf", "water/2.pdf"} < set(documents(into))


def test_types_are_taught_tried_mended_renamed_merged_and_forgotten(browser, model, tmp_path):
    into = tmp_path / "sorted"
    with serving("--model", model, "--into", into) as server, tab(browser, server, "#/types") as page:
        taught, dialog = types(server), page.get_by_role("dialog")

        def choose(action):
            page.get_by_role("button", name=action, exact=True).click()

        def says(text):
            expect(page.locator("#notices")).to_contain_text(text)

        expect(page.locator("#examples img")).to_have_count(5)
        drop(page.locator("#try"), {"tried.pdf": scanned(draw_scan("hotel-bill", 901))})
        expect(page.locator("#teaching-reports strong")).to_have_text("hotel-bill")
        assert (types(server), documents(into)) == (taught, [])

        drop(page.get_by_role("link", name="form-de"), {"stray.pdf": draw_pdf("hotel-bill", 902)})
        expect(page.locator(".tile", has_text="stray.pdf")).to_contain_text("Doubtful")
        choose("Move to hotel-bill")
        says("Moved stray.pdf")
        assert "stray.pdf" in names(server, "hotel-bill")

        drop(page.locator("#new-type"), {f"{seed}.pdf": draw_pdf("water-bill", seed) for seed in (1, 2)})
        dialog.get_by_label("Name").fill("water")
        page.keyboard.press("Enter")
        expect(page.locator("#examples bdi")).to_have_count(2)
        choose("Forget 1.pdf")
        page.keyboard.press("Enter")  # Lands on Cancel.
        choose("Forget 2.pdf")
        dialog.get_by_role("button", name="Forget").click()
        expect(page.locator("#examples bdi")).to_have_text(["1.pdf"])

        choose("Rename")
        page.keyboard.type("utility\n")
        expect(page.locator("#type-head h2")).to_have_text("utility")
        choose("Merge")
        dialog.get_by_label("Into").select_option("form-fr")
        dialog.get_by_role("button", name="Merge").click()
        expect(page.locator("#type-head h2")).to_have_text("form-fr")
        assert types(server) == taught | {"hotel-bill": 6, "form-fr": 6}
        choose("Forget")
        dialog.get_by_role("button", name="Forget").click()
        says("Forgot form-fr")
        assert set(types(server)) == set(taught) - {"form-fr"}


def test_signing_in_and_out(browser, tmp_path):
    token, folders = "correct horse battery", ("--model", tmp_path / "model", "--into", tmp_path / "sorted")
    with serving(*folders, token=token) as server, tab(browser, server, color_scheme="dark") as page:
        page.get_by_label("Token").fill("a guess")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("That is not the token")
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Welcome to docsort")).to_be_visible()

        page.get_by_role("button", name="Switch between light and dark").click()
        page.reload()
        expect(page.locator("html")).to_have_css("color-scheme", "light")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
        page.goto(server.url)
        expect(page.get_by_label("Token")).to_be_visible()
