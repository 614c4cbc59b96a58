"""Slips of the hand and of the network, none of which may cost anything."""

import re

from playwright.sync_api import expect

READY = "#board[aria-busy=false]"
OPENING_31 = "4HPwATDgc/ABMA 31"
CUBE = "4HPwATDgc/ABMA:cAkAAAAAAAAA"
DEAL = "N:AK2.QJ43.KT8.K65 T98.T98.9765.T98 QJ76.AK65.Q2.742 543.72.AJ43.AQJ3"
LAST_MOVE = "XGID=-AA---------------------a-:0:0:1:21:0:0:0:3:10"  # of a game in a match to 3


def hold(page, pattern):
    """Keeps back the first request to `pattern`, until the function that this returns is called."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)

    def release():
        while not held:
            page.wait_for_timeout(10)
        held[0].continue_()

    return release


def won_game(page, api):
    game = api.ask("/games", game="backgammon", position=LAST_MOVE, seed=1, strength="beginner")
    api.ask(f"/games/{game['key']}/move", seen=0, move="2/off 1/off")
    page.goto(f"/game?key={game['key']}")
    expect(page.locator("#status")).to_contain_text("You won 1 point")
    return game["key"]


def test_undo_asks_before_it_erases_a_result(page, api):
    key = won_game(page, api)
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog") as question:
        page.keyboard.press("u")
    assert "Erase its result" in question.value.message
    assert api.get(f"/games/{key}").json()["result"]
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#undo")
    expect(page.locator("#status")).to_contain_text("Your turn")


def test_a_won_game_counts_in_the_score_and_does_not_end_the_match(page, api):
    key = won_game(page, api)
    expect(page.locator("#board svg")).to_contain_text("You · score 1")
    page.goto("/play")
    expect(page.locator(f"a[href$='{key}']")).to_contain_text("1 move · Unfinished · 0–1")


def test_a_double_click_on_next_game_or_undo_acts_once(page, api):
    key = won_game(page, api)
    page.dblclick("#next")
    expect(page.locator("#status")).to_contain_text("Your turn")
    page.once("dialog", lambda dialog: dialog.accept())
    page.dblclick("#undo")
    expect(page.locator("#turns .turn")).to_have_count(0)
    expect(page.locator("#game-error")).to_be_empty()
    assert api.get(f"/games/{key}").json()["changes"] == 3


def test_a_double_click_on_play_from_here_saves_one_game(page, api):
    before = len(api.get("/games").json()["items"])
    page.goto("/analyse?game=tic_tac_toe")
    page.dblclick("#play-on")
    expect(page.locator("#title")).to_have_text("Tic tac toe")
    assert len(api.get("/games").json()["items"]) == before + 1


def test_a_rollout_outlives_a_double_click_a_move_and_back(page):
    page.goto(f"/analyse?game=backgammon&position={CUBE}")
    page.click("#rollout")
    expect(page.locator("#status")).to_contain_text("Rollout of")
    page.dblclick("#stop")
    expect(page.locator("#status")).to_contain_text("stopped")
    expect(page.locator(".cube tr", has_text="Double, take")).to_contain_text("±")
    rollout = page.inner_text("#answer")
    assert "±0.000" not in rollout
    page.click("[data-move=double]")
    expect(page.locator(".choices tbody tr").first).to_contain_text("Take")
    page.go_back()
    expect(page.locator("#answer")).to_have_text(rollout, use_inner_text=True)
    page.get_by_role("button", name="Analyse", exact=True).click()
    expect(page.locator("#status")).to_contain_text("Depth")


def test_back_does_not_flip_the_board(page):
    page.goto(f"/analyse?game=backgammon&position={CUBE}")
    page.click("[data-move=double]")
    caption = page.locator("#board text", has_text="to take or drop")
    height = caption.get_attribute("y")
    page.click("[data-move=take]")
    expect(page.locator("#board svg")).to_contain_text("on roll")
    page.go_back()
    expect(caption).to_have_attribute("y", height)


def test_typed_text_outlives_a_late_first_position_and_a_choice_of_game(page):
    release = hold(page, "**/api/position?*")
    page.goto("/analyse?game=tic_tac_toe")
    page.fill("#position", OPENING_31)
    release()
    expect(page.locator(READY)).to_be_attached()
    expect(page.locator("#position")).to_have_value(OPENING_31)
    page.select_option("#game", "backgammon")
    expect(page.locator("#board [data-die]")).to_have_count(2)
    expect(page.locator("#position")).to_have_value(OPENING_31)


def test_a_typed_deal_outlives_the_first_one_and_gets_no_other_deals_auction(page):
    release = hold(page, "**/api/bridge/auction")
    page.goto("/bridge?auction=7NT")
    page.fill("#deal", DEAL)
    release()
    expect(page.locator(".deal-facts")).to_contain_text("The bidder goes on to: 7NT")
    expect(page.locator("#deal")).to_have_value(DEAL)
    page.keyboard.press("Enter")
    expect(page.locator(".deal-facts")).to_contain_text(re.compile("The bidder reaches: [34]"))


def test_the_board_works_after_a_failed_request(page):
    page.goto("/analyse?game=backgammon&position=" + CUBE)
    expect(page.locator(READY)).to_be_attached()
    page.route("**/api/position?*", lambda route: route.abort(), times=1)
    page.click("[data-move=double]")
    expect(page.locator("#position-error")).to_contain_text("does not answer")
    expect(page.locator(READY)).to_be_attached()
    page.route("**/api/board?*", lambda route: route.abort())
    page.click("[data-move=double]")
    expect(page.locator(".choices")).to_contain_text("Take")
    expect(page.locator("#board .error")).to_be_visible()
    page.unroute("**/api/board?*")
    page.get_by_role("button", name="Draw the board again").click()
    expect(page.locator("[data-move=take]")).to_be_visible()


def test_a_dropped_picture_does_not_cancel_a_review(page, fixtures):
    release = hold(page, "**/api/reviews/of-file?name=game*")
    page.goto("/review")
    page.set_input_files("#file", fixtures / "web/game-1.json")
    page.set_input_files("#file", {"name": "cat.png", "mimeType": "image/png", "buffer": b"x"})
    expect(page.locator("#file-error")).to_contain_text("cat.png")
    release()
    expect(page.locator("#saved-reviews")).to_contain_text("Tic tac toe")
    expect(page.locator("#added")).to_contain_text("1")


def test_a_file_that_is_dropped_on_any_page_does_not_replace_it(page):
    page.goto("/study")
    drop = """() => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([""], "cat.png"));
      const options = { dataTransfer, bubbles: true, cancelable: true };
      return document.body.dispatchEvent(new DragEvent("drop", options));
    }"""
    assert page.evaluate(drop) is False


def test_a_long_wait_is_announced(page):
    release = hold(page, "**/api/position?*")
    page.goto("/analyse?game=tic_tac_toe")
    expect(page.locator("#waiting")).to_contain_text("compiles")
    expect(page.locator("#waiting")).to_be_visible()
    release()
    expect(page.locator(".choices")).to_be_visible()
    expect(page.locator("#waiting")).to_be_hidden()
