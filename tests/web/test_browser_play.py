import json
import re

import pyspiel
from playwright.sync_api import expect

from plyground.engines.azul.game import Azul
from plyground.engines.backgammon.matches.files import read_match

READY = "#board[aria-busy=false]"


def test_a_whole_game_of_azul_survives_a_reload_and_is_saved(page, table):
    key = table.open_game("azul")
    for turns in (2, 4):
        tiles = page.locator(f"{READY} .spot.source").first
        if turns == 2:
            tiles.tap()
            page.get_by_role("button", name="line").last.tap()
        else:
            tiles.drag_to(page.locator("[data-place=floor]"), force=True)
        expect(page.locator("#turns .turn")).to_have_count(turns)
    expect(page.locator(f"{READY} .spot").first).to_be_attached()
    board = page.inner_html("#board .picture").replace(" hovered", "")
    page.reload()
    expect(page.locator(READY)).to_be_attached()
    assert page.inner_html("#board .picture") == board
    table.play_to_the_end()

    name, content = table.download()
    saved, azul = json.loads(content), Azul()
    assert name == f"plyground-{key}.json"
    positions = [json.loads(turn["position"]) for turn in saved["turns"]]
    for turn, before, after in zip(saved["turns"], positions, positions[1:], strict=False):
        assert azul.dump(azul.play(azul.parse(before), turn["move"]))["players"] == after["players"]
    ours, theirs = (player["score"] for player in json.loads(saved["position"])["players"])
    expect(page.locator("#status")).to_have_text(f"Neural network won by {theirs - ours} points.")
    expect(page.locator("#score strong")).to_have_text([str(ours), str(theirs)])
    expect(page.locator("#scoring")).to_contain_text("Bonus for row")
    expect(page.locator("#scoring tbody tr:last-child td:last-child")).to_have_text(
        [str(ours), str(theirs)]
    )


def test_a_whole_backgammon_match_with_the_cube_is_saved_as_mat(page, table):
    table.open_game("backgammon", variant="match-3", seat=1, strength="casual")
    games = 1
    table.play_to_the_end()
    while page.is_visible("#next"):
        page.click("#next")
        expect(page.locator("#next")).to_be_hidden()
        table.play_to_the_end()
        games += 1
    expect(page.locator("#status")).to_contain_text("and the match")

    name, content = table.download()
    match = read_match(content)
    assert name.endswith(".mat")
    assert (match.names, match.length, match.warnings) == (("Neural_network", "You"), 3, [])
    assert len(match.games) == games
    assert {"double", "take"} <= {turn.move for game in match.games for turn in game.turns}


def test_connect_four_from_the_form_to_its_review(page, table):
    page.goto("/")
    page.get_by_text("Connect Four", exact=True).click()
    expect(page.locator("#about")).to_contain_text("Neural network: A trained network")
    page.select_option("#strength", "casual")
    page.select_option("#seat", label="Yellow")
    page.click("#start")
    expect(page.locator("#title")).to_have_text("Connect Four")
    page.uncheck("#tutor")
    table.play_to_the_end()
    saved = json.loads(table.download()[1])
    state = pyspiel.load_game("connect_four").new_initial_state()
    for turn in saved["turns"]:
        state.apply_action(int(turn["move"]))
    assert state.is_terminal()
    expect(page.locator("#board [data-seat]")).to_have_count(len(saved["turns"]))
    winner = {1: "Neural network won.", 0: "A draw.", -1: "You won."}[state.returns()[0]]
    expect(page.locator("#status")).to_have_text(winner)

    page.click("#review")
    expect(page.locator("#turns .turn")).to_have_count(len(saved["turns"]))
    page.locator("#turns .turn").first.click()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#board [data-seat]")).to_have_count(1)
    expect(page.locator("#chart polyline")).to_be_attached()


def test_azul_by_keyboard_with_a_hint_and_undo(page, table):
    table.open_game("azul")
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


def test_the_tutor_says_what_a_move_lost(page, table):
    """Crosses have 0 and 1, noughts 3 and 4: 2 wins, and 8 loses."""
    position = '{"history": [0, 3, 1, 4]}'
    table.open_game("tic_tac_toe", tutor=True, position=position, strength="strong")
    table.play("8")
    expect(page.locator("#verdict")).to_contain_text("Blunder. You: c3. It loses 2")
    expect(page.locator("#verdict")).to_contain_text("The best is c1.")


def test_a_connect_four_move_that_loses_at_once_is_a_blunder(page, table):
    table.open_game("connect_four", tutor=True, position='{"history": [3, 0, 3, 0, 3]}')
    table.spot("column 6").tap()
    expect(page.locator("#verdict")).to_contain_text(re.compile("Blunder.*best is column 3"))


def test_a_game_of_ones_own_is_played_from_its_text_board(page, table):
    table.open_game("kalah", engine="kalah_greedy")
    expect(page.locator("#board pre")).to_be_visible()
    expect(page.locator("#coach")).to_have_value("mcts")  # not the one-ply opponent
    table.play_to_the_end()
    assert len(json.loads(table.download()[1])["turns"]) > 10


def test_a_game_survives_a_restart_of_the_server(page, table, server):
    table.open_game("tic_tac_toe")
    table.play("4")
    expect(page.locator(f"{READY} [data-move]")).to_have_count(7)
    server.stop()
    page.locator("[data-move]").first.dispatch_event("click")
    expect(page.locator("#game-error")).to_contain_text("does not answer")
    server.start()
    page.click("#retry")
    expect(page.locator("#game-error")).to_be_empty()
    table.play_to_the_end()
    expect(page.locator("#turns .turn").first).to_contain_text("b2")


def swipe(page, source, target):
    """A drag by finger, which Playwright itself does not offer."""
    session = page.context.new_cdp_session(page)
    (x, y), (end_x, _) = (
        (box["x"] + 9, box["y"] + 40) for box in (source.bounding_box(), target.bounding_box())
    )
    for kind, across in (("touchStart", x), ("touchMove", x - 30), ("touchMove", end_x)):
        session.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": across, "y": y}]}
        )
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_checkers_are_clicked_and_dragged_and_the_move_confirmed(page, table, api):
    key = table.open_game("backgammon", position="4HPwATDgc/ABMA 31")
    used = page.locator("#board [data-used] [data-die]")
    table.spot("swap the dice").tap()
    expect(page.locator("#board [data-die]").first).to_have_attribute("data-die", "1")
    table.spot("point 6").tap()
    expect(used).to_have_attribute("data-die", "1")
    table.spot("Take back").tap()
    expect(used).to_have_count(0)
    swipe(page, table.spot("point 24"), page.locator('[data-spot="20"]'))
    expect(used).to_have_count(2)
    assert api.get(f"/games/{key}").json()["turns"] == []
    table.spot("Confirm").tap()
    expect(page.locator("#turns .turn").first).to_contain_text("31: 24/20")

    expect(page.locator("#turns .turn")).to_have_count(2)
    you = page.locator("#board text", has_text="You ·")
    expect(you).to_have_attribute("y", re.compile("^5"))
    page.keyboard.press("f")
    expect(you).to_have_attribute("y", re.compile("^2"))
    page.keyboard.press("f")


def test_resigning_costs_what_is_lost_anyway_and_the_match_goes_on(page, table):
    sure_gammon = "XGID=-------O----------------a-:0:0:1:21:0:0:0:5:10"
    table.open_game("backgammon", position=sure_gammon)
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#resign")
    expect(page.locator("#outcome")).to_have_text("Neural network won 2 points by resignation.")
    expect(page.locator("#score strong")).to_have_text(["2", "0"])
    expect(page.locator("#board svg")).to_contain_text("Neural network · score 2")
    page.click("#next")
    expect(page.locator("#board svg")).to_contain_text("Neural network · score 2 · 167 pips")


def test_othello_has_a_board_true_colours_a_way_back_and_a_rematch(page, table):
    table.open_game("othello", engine="random")
    table.spot("d3").tap()
    expect(page.locator("#turns .turn")).to_have_count(2)
    expect(page.locator("#turns .seat").first).to_have_css("background-color", "rgb(0, 0, 0)")
    discs = page.locator("#board [data-seat]")
    for key, count in (("ArrowLeft", 5), ("Home", 4), ("End", 6)):
        page.keyboard.press(key)
        expect(discs).to_have_count(count)
        assert (page.locator(f"{READY} .spot").count() > 0) == (key == "End")

    table.open_game("tic_tac_toe", engine="random", position='{"history": [0, 3, 1, 4]}')
    table.play("2")
    page.click("#rematch")
    expect(page.locator("#status")).to_contain_text("They played")
    expect(page.locator("#turns .turn")).to_have_count(1)


def test_three_play_a_game_whose_secrets_come_out_at_its_end(page, table):
    table.open_game("secret_bids", seat=1)
    expect(page.locator("#turns .turn")).to_contain_text(["a hidden move"])
    expect(page.locator("#board pre")).to_contain_text(re.compile(r"None, \d, None.*\[None\]"))
    expect(page.locator("#save")).to_be_hidden()
    table.play("2")
    expect(page.locator("#outcome")).to_contain_text("won")
    expect(page.locator("#board pre")).not_to_contain_text("None")
    expect(page.locator("#turns")).not_to_contain_text("hidden")


def test_two_people_and_two_engines_play_azul_at_one_screen(page, table):
    page.goto("/")
    page.get_by_text("Azul", exact=True).click()
    page.select_option("#count", "4")
    expect(page.locator("#engine")).to_be_hidden()
    page.get_by_label("Player 3").select_option(label="A person at this screen")
    page.get_by_label("Player 4").select_option(label="Classic")
    page.select_option("#strength", "beginner")
    page.click("#start")
    expect(page.locator("#opponent")).to_have_text("Against Neural network 2, Classic 4 (beginner)")
    expect(page.locator("#status")).to_have_text("Player 1 to move.")
    expect(page.locator(f"{READY} [data-factory]")).to_have_count(9)
    for then in (r"^Neural network 2 played .* Player 3 to", r"^Classic 4 played .* Player 1 to"):
        page.locator(f"{READY} .spot.source").last.tap()
        table.spot("line 5").tap()
        expect(page.locator("#status")).to_contain_text(re.compile(then))
    expect(page.locator("#verdict")).to_contain_text("Player 3: ")
    page.click("#undo")
    expect(page.locator("#turns .turn")).to_have_count(2)
    page.uncheck("#tutor")
    table.play_to_the_end()

    saved = json.loads(table.download()[1])
    assert saved["players"] == [None, "azul_net", None, "azul_classic"]
    scores = [player["score"] for player in json.loads(saved["position"])["players"]]
    expect(page.locator("#score strong")).to_have_text([*map(str, scores)])
    expect(page.locator("#status")).to_contain_text(saved["names"][scores.index(max(scores))])
    page.click("#rematch")
    expect(page.locator("#opponent")).to_have_text("Against Classic 1, Neural network 3 (beginner)")
    expect(page.locator("#status")).to_contain_text("Player 2 to move.")
