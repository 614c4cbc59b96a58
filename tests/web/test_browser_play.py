import json
import re

import pyspiel
from playwright.sync_api import expect

from plyground.engines.azul.game import Azul
from plyground.engines.backgammon.matches.files import read_match

READY = "#board[aria-busy=false]"
# Clicks in the page itself, at random, which costs a fraction of a real touch.
PLAY_TO_THE_END = """async () => {
  const kinds = [".spot.target", ".spot.source", ".offered button:not([data-move=drop])"];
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


def open_game(page, api, game, tutor=False, **settings):
    """A seeded game against a quick opponent."""
    key = api.ask("/games", **{"game": game, "strength": "beginner", "seed": 1} | settings)["key"]
    page.goto(f"/game?key={key}")
    expect(page.locator("#title")).not_to_be_empty()
    page.set_checked("#tutor", tutor)
    return key


def download(page):
    with page.expect_download() as saving:
        page.click("#save")
    return saving.value.suggested_filename, saving.value.path().read_bytes()


def test_a_whole_game_of_azul_survives_a_reload_and_is_saved(page, api):
    key = open_game(page, api, "azul")
    for turns in (2, 4):
        page.locator(f"{READY} .spot.source").first.tap()
        page.get_by_role("button", name="line").last.tap()
        expect(page.locator("#turns .turn")).to_have_count(turns)
    expect(page.locator(f"{READY} .spot").first).to_be_attached()
    board = page.inner_html("#board .picture").replace(" hovered", "")
    page.reload()
    expect(page.locator(READY)).to_be_attached()
    assert page.inner_html("#board .picture") == board
    page.evaluate(PLAY_TO_THE_END)

    name, content = download(page)
    saved, azul = json.loads(content), Azul()
    assert name == f"plyground-{key}.json"
    positions = [json.loads(turn["position"]) for turn in saved["turns"]]
    for turn, before, after in zip(saved["turns"], positions, positions[1:], strict=False):
        assert azul.dump(azul.play(azul.parse(before), turn["move"]))["players"] == after["players"]
    ours, theirs = (player["score"] for player in json.loads(saved["position"])["players"])
    expect(page.locator("#status")).to_have_text(f"azul_net won by {theirs - ours} points.")


def test_a_whole_backgammon_match_with_the_cube_is_saved_as_mat(page, api):
    open_game(page, api, "backgammon", variant="match-3", seat=1, strength="casual")
    games = 1
    page.evaluate(PLAY_TO_THE_END)
    while page.is_visible("#next"):
        page.click("#next")
        expect(page.locator("#next")).to_be_hidden()
        page.evaluate(PLAY_TO_THE_END)
        games += 1
    expect(page.locator("#status")).to_contain_text("and the match")

    name, content = download(page)
    match = read_match(content)
    assert name.endswith(".mat")
    assert (match.names, match.length, match.warnings) == (("bg_net", "You"), 3, [])
    assert len(match.games) == games
    assert {"double", "take"} <= {turn.move for game in match.games for turn in game.turns}


def test_connect_four_from_the_form_to_its_review(page, api):
    page.goto("/")
    page.get_by_text("Connect Four", exact=True).click()
    page.select_option("#strength", "casual")
    page.select_option("#seat", label="Yellow")
    page.click("#start")
    expect(page.locator("#title")).to_have_text("Connect Four")
    page.uncheck("#tutor")
    page.evaluate(PLAY_TO_THE_END)
    saved = json.loads(download(page)[1])
    state = pyspiel.load_game("connect_four").new_initial_state()
    for turn in saved["turns"]:
        state.apply_action(int(turn["move"]))
    assert state.is_terminal()
    expect(page.locator("#board [data-seat]")).to_have_count(len(saved["turns"]))
    winner = {1: "connect_four_net won.", 0: "A draw.", -1: "You won."}[state.returns()[0]]
    expect(page.locator("#status")).to_have_text(winner)

    page.click("#review")
    expect(page.locator("#turns .turn")).to_have_count(len(saved["turns"]))
    page.keyboard.press("ArrowRight")
    expect(page.locator("#board [data-seat]")).to_have_count(1)
    expect(page.locator("#chart polyline")).to_be_attached()


def test_azul_by_keyboard_with_a_hint_and_undo(page, api):
    open_game(page, api, "azul")
    page.locator(".spot.source[tabindex]").first.focus()
    page.keyboard.press("ArrowRight")
    colour, factory = re.fullmatch(
        r"(\w+) from factory (\d)", page.locator(":focus").get_attribute("aria-label")
    ).groups()
    page.keyboard.press("Enter")
    expect(page.locator(":focus")).to_have_attribute("aria-label", "line 1")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("#turns .turn")).to_have_count(2)
    expect(page.locator("#turns .turn").first).to_contain_text(f"F{factory} {colour} → 2")
    page.keyboard.press("h")
    expect(page.locator("#advice tbody tr")).to_have_count(5)
    page.keyboard.press("u")
    expect(page.locator("#turns .turn")).to_have_count(0)


def test_the_tutor_says_what_a_move_lost(page, api):
    """Crosses have 0 and 1, noughts 3 and 4: 2 wins, and 8 loses."""
    position = '{"history": [0, 3, 1, 4]}'
    open_game(page, api, "tic_tac_toe", tutor=True, position=position, strength="strong")
    page.click("[data-move='8']")
    expect(page.locator("#verdict")).to_contain_text("Blunder. You: x(2,2). It loses 2")
    expect(page.locator("#verdict")).to_contain_text("The best is x(0,2).")


def test_a_game_of_ones_own_is_played_from_its_text_board(page, api):
    open_game(page, api, "kalah", engine="kalah_greedy")
    expect(page.locator("#board pre")).to_be_visible()
    page.evaluate(PLAY_TO_THE_END)
    assert len(json.loads(download(page)[1])["turns"]) > 10


def test_a_game_survives_a_restart_of_the_server(page, api, server):
    open_game(page, api, "tic_tac_toe")
    page.click("[data-move='4']")
    expect(page.locator(f"{READY} [data-move]")).to_have_count(7)
    server.stop()
    page.locator("[data-move]").first.click()
    expect(page.locator("#game-error")).to_contain_text("does not answer")
    server.start()
    page.click("#retry")
    expect(page.locator("#game-error")).to_be_empty()
    page.evaluate(PLAY_TO_THE_END)
    expect(page.locator("#turns .turn").first).to_contain_text("x(1,1)")
