"""The review page in a real Chromium."""

import base64
import io
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from docsort.demo.scanner import DPI

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]
PATIENCE_MS = 60_000

_DROP = """(target, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, data] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
    }
    const fire = (type) =>
        target.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
    return [fire("dragover"), fire("drop")].includes(true);
}"""


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed.")
    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=QUIET) as browser,
    ):
        yield browser


@contextmanager
def tab(browser, server, route="", **options):
    """Fails if the page reports an error, or asks anything of another origin."""
    with browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, errors, urls = context.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("dialog", lambda dialog: errors.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: urls.append(request.url.removeprefix("blob:")))
        page.goto(f"{server.url}/{route}")
        yield page
    # Chromium logs each refused request, also those that the page expects and explains.
    assert [error for error in errors if not error.startswith("Failed to load resource")] == []
    assert [url for url in urls if not url.startswith(f"{server.url}/")] == []


def on_screen(page, name=None):
    """The name of the queue's document, once it can be answered."""
    document = page.locator("#desk[aria-busy=false] #document")
    expect(document).to_have_text(name) if name else expect(document).to_be_visible()
    return document.inner_text()


def drop(target, files):
    """Drops {name: content}, and says whether the browser was left to open the files itself."""
    return target.evaluate(_DROP, [(name, base64.b64encode(data).decode()) for name, data in files.items()])


def names(server, type):
    """Of a type's examples."""
    return sorted(example["name"] for example in server.get("/api/examples", type=type))


def types(server):
    return {entry["type"]: entry["examples"] for entry in server.get("/api/types")}


def scanned(pages):
    """As the bytes of one PDF with no text layer."""
    pages[0].save(file := io.BytesIO(), "PDF", save_all=True, append_images=pages[1:], resolution=DPI)
    return file.getvalue()
