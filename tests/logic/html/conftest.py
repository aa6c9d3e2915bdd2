"""Browsers, and a way to open a report's page in one."""

import os
import shutil
from functools import cache

import pytest

from logic import report_html

QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-quic"),
    *("--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"),
]


@pytest.fixture(scope="module")
def launch():
    """Gives a browser by its program's name, and starts each only once."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:

        @cache
        def launched(program):
            if not (path := shutil.which(program)):
                pytest.skip(f"needs {program} on PATH")
            if program != "chromium":
                return playwright.firefox.launch(executable_path=path, channel="moz-firefox")
            is_root = hasattr(os, "geteuid") and os.geteuid() == 0
            return playwright.chromium.launch(
                executable_path=path, args=QUIET, chromium_sandbox=not is_root
            )

        yield launched


@pytest.fixture
def program():
    """The browser of a test that names no others."""
    return "chromium"


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """Gives the file with a report's page, which is written only once."""
    files = {}

    def page_file(report):
        if id(report) not in files:
            path = tmp_path_factory.mktemp("page") / "report.html"
            path.write_text(report_html(report), encoding="utf-8")
            files[id(report)] = report, path  # keeping the report keeps its id unique
        return files[id(report)][1]

    return page_file


@pytest.fixture
def visit(launch, program, written):
    """Opens a report's page at an address. No error may be logged, and nothing fetched."""
    opened, trouble = [], []

    def open_page(report, address="", width=1280, **options):
        url = f"{written(report).as_uri()}#{address}".removesuffix("#")
        page = launch(program).new_page(viewport={"width": width, "height": 800}, **options)
        opened.append(page)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda line: line.type == "error" and trouble.append(line.text))
        page.on("request", lambda sent: sent.url.startswith("http") and trouble.append(sent.url))
        page.goto(url)
        if options.get("java_script_enabled", True):
            page.wait_for_selector(".ready")
        return page

    yield open_page
    for page in opened:
        page.close()
    assert trouble == []
