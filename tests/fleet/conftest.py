"""A tab of Chromium for the tests of the live page."""

import os

import pytest

from fleet.tab import Tab
from fleet.tools import program

QUIET = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in [*QUIET, f"--user-data-dir={tmp_path_factory.mktemp('chromium')}",
                 *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = webdriver.chrome.service.Service(program("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


@pytest.fixture
def tab(chromium):
    opened = Tab(chromium)
    yield opened
    opened.close()
