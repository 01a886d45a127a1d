"""Headless Chromium, for the pages that the curator writes."""

import json
import os
import re
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import Page, sync_playwright

# Without these, Chromium itself calls its maker.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# Names that a page has to show as they are.
HOSTILE = "<script>alert(1)</script>"
LINK = '<a href="http://127.0.0.1:9/">x</a><img src=x onerror=alert(2)>'


@dataclass
class Visit:
    page: Page
    url: str = ""
    # Requests that are not under `url`, dialogs, script errors, and what its policy blocked.
    incidents: list[str] = field(default_factory=list)

    def go_to(self, url):
        self.url = url
        self.page.goto(url)


@contextmanager
def visit(url, width=1280, height=900, has_touch=False):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not on PATH, so the pages were not opened in a browser.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=QUIET, chromium_sandbox=not _is_root()
        )
        page = browser.new_page(viewport={"width": width, "height": height}, has_touch=has_touch)
        seen = Visit(page)

        def on_request(route):
            if route.request.url.startswith(seen.url):
                route.continue_()
            else:
                seen.incidents.append(f"request: {route.request.url}")
                route.abort()

        def on_dialog(dialog):
            seen.incidents.append(f"dialog: {dialog.message}")
            dialog.dismiss()

        def on_console(message):
            # dbt's page takes a template for an icon's address, until Angular has filled it in.
            if message.type == "error" and "getIcon(" not in message.text:
                seen.incidents.append(f"console: {message.text}")

        page.route("**/*", on_request)
        page.on("dialog", on_dialog)
        page.on("console", on_console)
        page.on("pageerror", lambda error: seen.incidents.append(f"error: {error}"))
        seen.go_to(url)
        yield seen
        browser.close()


def embedded(page_text, name):
    """The JSON object that a page's script calls `name`."""
    start = re.search(rf'\b{name}(:| = )(?=\{{")', page_text).end()
    return json.JSONDecoder().raw_decode(page_text, start)[0]


def _is_root():
    return hasattr(os, "geteuid") and os.geteuid() == 0
