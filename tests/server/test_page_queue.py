"""The queue in a browser: what is pressed, and what becomes of the files and the model."""

import os
import re

import pytest
from browsing import chromium, names, on_screen, scanned, tab, types
from playwright.sync_api import expect
from serving import documents, serving, until

import docsort
from docsort.demo import Sheet, draw_pdf, draw_scan, to_pdf
from docsort.demo.families import Sender

MARKUP = "<img src=x onerror=alert(1)>"
STRANGERS = ("water-bill", "parking-ticket", "receipt-grocer", "hotel-bill", "receipt-hardware")
ANSWERING = ("Enter", "Delete", "ArrowRight", *"123456789")
NOTE_BUSY = """addEventListener("keydown", () => {
    window.wasBusy = document.getElementById("desk").getAttribute("aria-busy") === "true";
}, { capture: true })"""


def strangers(names):
    """One each of kinds that the model does not know, so that no answer clears another."""
    return {f"{name}.pdf": draw_pdf(kind, 901) for name, kind in zip(names, STRANGERS, strict=False)}


def minutes(pages):
    sheet = Sheet()
    sheet.text(60, 80, "Minutes of the allotment society", 24)
    sheet.text(60, 760, "Signed by the treasurer", 24)
    return to_pdf([sheet] * pages)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def into(tmp_path):
    return tmp_path / "sorted"


@pytest.fixture
def serve(model, into):
    """Starts a server on which these files wait, in this order. Its model knows only the forms."""
    with docsort.Sorter(model) as sorter:
        for type in set(STRANGERS) & set(sorter.types()):
            sorter.forget(type)

    def start(files):
        (into / "_unknown").mkdir(parents=True, exist_ok=True)
        for age, (name, content) in enumerate(files.items()):
            (into / "_unknown" / name).write_bytes(content)
            os.utime(into / "_unknown" / name, (1e9 + age, 1e9 + age))
        return serving("--model", model, "--into", into, "--jobs", 1)

    return start


def waiting(into):
    """In either tray."""
    return sorted(path.name for tray in ("_review", "_unknown") for path in (into / tray).glob("*.pdf"))


def press(page, name, *keys):
    """The page ignores an answer just after it has changed unasked. A person would press again."""
    first, *others = keys
    page.evaluate(NOTE_BUSY)
    while True:
        on_screen(page, name)
        page.keyboard.press(first)
        if first not in ANSWERING or not page.evaluate("wasBusy"):
            break
    for key in others:
        page.keyboard.press(key)


def name_it(page, name, text):
    on_screen(page, name)
    page.keyboard.type(text)
    press(page, name, "Enter")


def test_the_page_shows_which_fixed_line_was_replaced_and_by_what(browser, serve, model):
    sender = Sender(216)
    with docsort.Sorter(model) as sorter:
        sorter.learn("invoice", [to_pdf([sender.draw("invoice", seed)]) for seed in range(5)])
    with serve({"a.pdf": to_pdf([sender.draw("reminder", 9)])}) as server, tab(browser, server) as page:
        on_screen(page, "a.pdf")
        lines = page.locator("#fixed-lines")
        expect(
            lines.locator(".replaced", has_text=re.compile("^invoice.* → .*reminder", re.I))
        ).to_be_visible()
        expect(lines.locator(".in-place", has_text=sender.name).first).to_be_visible()


def test_keys_answer_and_undo(browser, serve, into):
    files = strangers("abcd") | {"a.pdf": scanned(draw_scan("water-bill", 1))}
    with serve(files) as server, tab(browser, server) as page:
        taught = types(server)
        press(page, "a.pdf", "Enter")
        expect(page.get_by_text("Type a name for it")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")

        second = page.locator("#choices bdi").nth(1).inner_text()
        page.keyboard.down("2")
        on_screen(page, "b.pdf")
        page.keyboard.down("2")  # Still held, so this is a repeat.
        page.keyboard.up("2")
        name_it(page, "b.pdf", "FORM-f")
        name_it(page, "c.pdf", "/2024 q1")
        press(page, "d.pdf", "Delete")
        expect(page.get_by_role("heading", name="All clear")).to_be_visible()
        assert set(documents(into)) == {f"{second}/a.pdf", "form-fr/b.pdf", "2024 q1/c.pdf", "_aside/d.pdf"}
        assert ("a.pdf" in names(server, second), names(server, "2024 q1")) == (True, ["c.pdf"])

        page.reload()
        expect(page.get_by_role("heading", name="All clear")).to_be_visible()
        page.keyboard.press("ArrowLeft")
        press(page, "d.pdf", "Control+z", "ArrowLeft", "ArrowLeft")
        on_screen(page, "a.pdf")
        assert (waiting(into), types(server)) == (list(files), taught)

        press(page, "a.pdf", "ArrowRight")
        press(page, "b.pdf", "ArrowLeft")
        for name in files:
            press(page, name, "ArrowRight")
        page.get_by_role("button", name="Show them again").press("Enter")
        on_screen(page)
        assert waiting(into) == list(files)


def test_naming_a_type_clears_its_siblings(browser, serve, into):
    bills = {f"w{seed}.pdf": scanned(draw_scan("water-bill", seed)) for seed in (1, 2, 3)}
    with serve(bills) as server, tab(browser, server) as page:
        server.settled()
        name_it(page, "w1.pdf", "water")
        expect(page.get_by_text("2 more were filed")).to_be_visible()
        assert (documents(into), names(server, "water")) == ([f"water/{name}" for name in bills], ["w1.pdf"])


def test_enter_confirms_a_spot_check_and_only_pages_in_view_are_fetched(browser, serve, model, into):
    (filed := into / "form-en/h.pdf").parent.mkdir(parents=True)
    filed.write_bytes(draw_pdf("form-en", 901))
    with docsort.Sorter(model) as sorter, pytest.MonkeyPatch.context() as patch:
        patch.setattr("docsort.sorter.auditing.audit.SHARE", 1)
        assert sorter.audit.offer(filed, sorter.classify(filed))
    with serve({"long.pdf": minutes(pages=60)}) as server, tab(browser, server, "#/overview") as page:
        expect(page.get_by_text("Not known yet")).to_be_visible()
        asked = []
        page.on("request", lambda request: "/pages/" in request.url and asked.append(request.url))
        page.get_by_role("link", name="Queue").click()
        press(page, "long.pdf", "]", "]")
        expect(page.get_by_alt_text("Page 3 of long.pdf")).to_be_in_viewport()
        expect(page.get_by_text("Page 3 of 60")).to_be_visible()
        assert len(asked) < 8

        press(page, "long.pdf", "ArrowRight")
        expect(page.get_by_role("heading", name="docsort filed this as form-en. Right?")).to_be_visible()
        expect(mark := page.locator(".sheet polygon").first).to_be_visible()
        press(page, "h.pdf", ".")
        expect(mark).to_be_hidden()
        press(page, "h.pdf", "Enter")
        page.get_by_role("link", name="Overview").click()
        expect(page.get_by_text("None wrong in 1 spot check. It could be as high as 95%.")).to_be_visible()
        assert "h.pdf" in names(server, "form-en")


def test_two_reviewers_get_different_documents(browser, serve, into):
    with serve(strangers("abcde") | {"f.pdf": minutes(pages=1)}) as server, tab(browser, server) as one:
        on_screen(one, "a.pdf")
        with tab(browser, server) as other:
            name_it(other, "e.pdf", "tools")
            on_screen(one, "a.pdf")
            one.keyboard.type("mine")
            first = server.get("/api/reviews")[0]
            server.post("/api/answers", reviews=[first["id"]], type="theirs")
            press(one, "a.pdf", "Enter")
            expect(one.get_by_text("Somebody else dealt with a.pdf first.")).to_be_visible()
            on_screen(one, "b.pdf")
            one.get_by_role("link", name="Overview").click()
            press(other, "f.pdf", "ArrowRight")
            on_screen(other, "b.pdf")
        assert {"tools/e.pdf", "theirs/a.pdf"} < set(documents(into))
        assert "mine" not in types(server)


def test_a_slow_or_lost_connection_loses_no_answer(browser, serve, into):
    with serve(strangers("ab")) as server, tab(browser, server) as page:
        before, delayed = documents(into), []
        page.route("**/api/answers", lambda route: delayed.append(route), times=1)
        name_it(page, "a.pdf", "slip")
        press(page, "b.pdf", "ArrowLeft")
        # Playwright hands over a request only during one of its own calls.
        until(lambda: page.title() and delayed)[0].continue_()
        on_screen(page, "a.pdf")
        assert (documents(into), "slip" in types(server)) == (before, False)

        page.context.set_offline(True)
        expect(banner := page.get_by_text("The connection to docsort is lost")).to_be_visible()
        name_it(page, "a.pdf", "water")
        expect(page.get_by_text("a.pdf was not filed")).to_be_visible()
        page.context.set_offline(False)
        expect(banner).to_be_hidden()
        name_it(page, "a.pdf", "water")
        expect(page.locator("#notices")).to_have_text("Filed a.pdf as water.")
        assert documents(into) == ["_unknown/b.pdf", "water/a.pdf"]


def test_an_unreadable_file_can_only_be_set_aside(browser, serve, into):
    with serve({"broken.pdf": b"%PDF-1.4"}) as server, tab(browser, server) as page:
        expect(page.get_by_role("heading", name="This one cannot be read")).to_be_visible()
        name_it(page, "broken.pdf", "form")
        press(page, "broken.pdf", "Escape", "1", "Delete")
        expect(page.get_by_role("heading", name="All clear")).to_be_visible()
        assert documents(into) == ["_aside/broken.pdf"]


def test_any_name_is_only_text(browser, serve):
    odd = [MARKUP, "__proto__", "a/b?c#d%", "חשבונית", "w" * 100]
    files = strangers(f"{MARKUP}{number}" for number in range(len(odd)))
    with serve(files) as server, tab(browser, server) as page:
        for name, type in zip(files, odd, strict=True):
            on_screen(page, name)
            page.get_by_role("combobox").fill(type)
            page.keyboard.press("Enter")
        page.get_by_role("link", name="Types 8").click()
        for name, type in zip(files, odd, strict=True):
            page.locator("#type-list").get_by_title(type, exact=True).click()
            expect(page.locator("#type-head h2")).to_have_text(type)
            expect(page.locator("#examples bdi")).to_have_text([name])
        assert page.locator("img[src=x]").count() == 0
        assert page.locator("#types").evaluate("view => view.scrollWidth <= view.clientWidth")
