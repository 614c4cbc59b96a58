import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
OWN_GAME = ROOT / "examples/own_game"
PATIENCE_SECONDS = int(
    os.environ.get("PLYGROUND_TEST_PATIENCE", 300)
)  # a game's first use compiles
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Server:
    """`python serve.py` as a user starts it, with the Kalah example as a game of one's own."""

    def __init__(self, home):
        self.home, self.runs, self.port = home, home / "outputs", 0

    def start(self):
        words = [f"port={self.port}", "games=[tic_tac_toe,hex]", "workers=6"]
        self.process = subprocess.Popen(
            [sys.executable, ROOT / "serve.py", *words, "--config-dir", OWN_GAME / "conf"],
            cwd=self.home,
            env=os.environ | {"PYTHONPATH": str(OWN_GAME), "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.PIPE,
            text=True,
        )
        first_line = self.process.stdout.readline()
        self.url, self.port = re.search(r"(http://127\.0\.0\.1:(\d+))/", first_line).groups()

    def stop(self):
        with self.process:
            self.process.terminate()


class Api(httpx.Client):
    def ask(self, path, **body):
        """The answer to a POST that must succeed; for a search, its last message."""
        response = self.post(path, json=body)
        answer = json.loads(response.text.splitlines()[-1])
        assert response.status_code == 200 and "error" not in answer, answer
        return answer

    def refusal(self, path, **body):
        return json.loads(self.post(path, json=body).text.splitlines()[-1])["error"]


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("served"))
    server.start()
    yield server
    server.stop()


@pytest.fixture
def api(server):
    with Api(base_url=f"{server.url}/api", timeout=PATIENCE_SECONDS, trust_env=False) as client:
        yield client


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=1000 * PATIENCE_SECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_CHROMIUM)


@pytest.fixture
def page(browser, server):
    """A phone with a touch screen. A test fails if a script does, or loads from another site."""
    context = browser.new_context(
        base_url=server.url, viewport={"width": 360, "height": 760}, has_touch=True
    )
    context.set_default_timeout(1000 * PATIENCE_SECONDS)
    page, failures, addresses = context.new_page(), [], []
    page.on("pageerror", lambda error: failures.append(error))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    width = page.evaluate("document.documentElement.scrollWidth")
    context.close()
    assert not failures
    assert all(address.startswith((server.url, "data:")) for address in addresses)
    assert width <= 360
