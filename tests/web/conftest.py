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
    """`python serve.py` as a user starts it, with two games of one's own."""

    def __init__(self, home):
        self.home, self.runs, self.port = home, home / "outputs", 0

    def start(self):
        words = [f"port={self.port}", "games=[tic_tac_toe,hex,othello]", "workers=6"]
        words.append("game=secret_bids.SecretBids")
        path = os.pathsep.join(map(str, [OWN_GAME, Path(__file__).parent / "own"]))
        self.process = subprocess.Popen(
            [sys.executable, ROOT / "serve.py", *words, "--config-dir", OWN_GAME / "conf"],
            cwd=self.home,
            env=os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"},
            stdout=subprocess.PIPE,
            text=True,
        )
        first_line = self.process.stdout.readline()
        self.url, self.port = re.search(r"(http://127\.0\.0\.1:(\d+))/", first_line).groups()

    def stop(self):
        with self.process:
            self.process.terminate()


# Clicks in the page itself, at random, which costs a fraction of a real touch.
PLAY_TO_THE_END = """async () => {
  const kinds = [".spot.target", ".spot.source", ".offered [data-move]:not([data-move=drop])"];
  const text = (id) => document.getElementById(id).textContent;
  const changed = () => new Promise((resolve) => {
    const observer = new MutationObserver(() => resolve(observer.disconnect()));
    observer.observe(document.body, { subtree: true, childList: true });
  });
  for (let random = 1, waits = 0; !/won|draw/.test(text("status")); await changed()) {
    const failure = text("game-error") || text("page-error") || (++waits > 3000 && "no end");
    if (failure) throw new Error(failure);
    const offers = kinds
      .map((kind) => document.querySelectorAll(`#board[aria-busy=false] ${kind}`))
      .find((found) => found.length);
    if (!offers) continue;
    random = (random * 48271) % 2147483647;
    offers[random % offers.length].dispatchEvent(new MouseEvent("click"));
  }
}"""


class Table:
    """The page as a player uses it."""

    def __init__(self, page, api):
        self.page, self.api = page, api
        self.board = page.locator("#board[aria-busy=false]")

    def open_game(self, game, tutor=False, **settings):
        """A seeded game against a quick opponent."""
        settings = {"game": game, "strength": "beginner", "seed": 1} | settings
        key = self.api.ask("/games", **settings)["key"]
        self.page.goto(f"/game?key={key}")
        expect(self.page.locator("#title")).not_to_be_empty()
        self.page.set_checked("#tutor", tutor)
        return key

    def spot(self, label):
        return self.board.get_by_role("button", name=label, exact=True)

    def play(self, move):
        self.board.locator(f"[data-move='{move}']").first.dispatch_event("click")

    def play_to_the_end(self):
        self.page.evaluate(PLAY_TO_THE_END)

    def download(self, button="#save"):
        with self.page.expect_download() as saving:
            self.page.click(button)
        return saving.value.suggested_filename, saving.value.path().read_bytes()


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


def take_screenshots(page, stem):
    """Of the page as a test left it: wide and light, and then on a phone and dark."""
    for name, width, scheme in (("wide", 1280, "light"), ("phone", 360, "dark")):
        page.set_viewport_size({"width": width, "height": 760})
        page.emulate_media(color_scheme=scheme)
        page.wait_for_timeout(1000)
        page.screenshot(path=f"{stem}-{name}.png", full_page=True)


@pytest.fixture
def page(browser, server, request):
    """A phone with a touch screen. A test fails if a script does, or loads from another site."""
    context = browser.new_context(
        base_url=server.url, viewport={"width": 360, "height": 760}, has_touch=True
    )
    context.set_default_timeout(1000 * PATIENCE_SECONDS)
    page, failures, addresses = context.new_page(), [], []
    page.on("pageerror", lambda error: failures.append(error))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    if folder := os.environ.get("PLYGROUND_SCREENSHOTS"):
        take_screenshots(page, Path(folder, request.node.name))
    width = page.evaluate("document.documentElement.scrollWidth")
    context.close()
    assert not failures
    assert all(address.startswith((server.url, "data:")) for address in addresses)
    assert width <= 360


@pytest.fixture
def table(page, api):
    return Table(page, api)
