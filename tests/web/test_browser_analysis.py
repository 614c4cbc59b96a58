import json
import re
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

from plyground.engines.backgammon.formats.xgid import xgid
from plyground.engines.backgammon.game import BACKGAMMON

OPENING_31 = "4HPwATDgc/ABMA 31"
MARKUP = "<img src=x>"


def position_in(page):
    return parse_qs(urlparse(page.url).query)["position"][0]


def test_a_pasted_position_is_ranked_and_the_address_holds_it(page):
    page.goto("/analyse?game=backgammon")
    expect(page.locator("#position")).not_to_have_value("")
    page.fill("#position", OPENING_31)
    page.keyboard.press("Enter")
    expect(page.locator(".choices tbody tr").first).to_contain_text(re.compile(r"8/5 6/5.*win"))
    expect(page.locator("#status")).to_contain_text(re.compile("Depth [1-9]"))
    assert position_in(page) == OPENING_31

    page.fill("#position", "4HPwATDgc/AB")
    page.keyboard.press("Enter")
    expect(page.locator("#position-error")).not_to_be_empty()
    expect(page.locator("#board [data-die]")).to_have_count(2)
    assert position_in(page) == OPENING_31

    page.click("#rollout")
    expect(page.locator("#status")).to_contain_text("Rollout of")
    expect(page.locator(".choices")).to_contain_text("±")
    page.click("#stop")
    expect(page.locator("#status")).to_contain_text("stopped")


def test_a_cube_decision_shows_the_action(page):
    page.goto("/analyse?game=backgammon&position=4HPwATDgc/ABMA:cAkAAAAAAAAA")
    expect(page.locator(".cube")).to_contain_text("Cube: no double")
    page.click("[data-move=double]")
    expect(page.locator(".choices tbody tr").first).to_contain_text("Take")
    page.go_back()
    expect(page.locator(".choices tbody tr").first).to_contain_text("Roll")


def test_the_moves_tried_are_listed_and_the_expected_line_shown(page, table):
    page.goto("/analyse?game=connect_four")
    for column in (3, 2):
        table.spot(f"column {column}").tap()
    expect(page.locator("#turns .turn")).to_contain_text(["first", "column 3", "column 2"])
    expect(page.locator(".choices .notes").first).to_contain_text(re.compile(r"then column \d, "))
    page.locator("#turns .turn").nth(1).click()
    expect(page.locator("#board [data-seat]")).to_have_count(1)
    table.spot("column 4").tap()
    expect(page.locator("#turns .turn").last).to_contain_text("column 4")
    expect(page.locator("#turns .turn")).to_have_count(3)
    page.click("#stop")


def test_a_backgammon_position_is_set_up_in_the_editor(page):
    def click(label):
        page.locator("#editor[aria-busy=false]").get_by_label(label, exact=True).tap()

    page.goto("/analyse?game=backgammon&position=4HPwATDgc/ABMA:cAkAAAAAAAAA")
    page.click("#edit")
    page.click("#editor-clear")
    expect(page.locator("#editor-error")).to_contain_text("checker")
    click("point 23")
    page.get_by_text("Add Black").click()
    for point in (3, 3, 1):
        click(f"point {point}")
    page.get_by_label("Dice").select_option("21")
    for label, value in (("Match to", "7"), ("Black's score", "4")):
        page.get_by_label(label).fill(value)
        page.keyboard.press("Tab")
    page.get_by_role("combobox", name="Cube", exact=True).select_option("2")
    expect(page.locator("#editor-error")).to_contain_text("needs a cube owner")
    page.get_by_label("Cube owner").select_option(label="White")
    page.click("#editor-done")
    expect(page.locator(".choices")).to_be_visible()
    assert (
        xgid(BACKGAMMON.parse(position_in(page)))
        == "XGID=-A-B-------------------a--:1:-1:1:21:4:0:0:7:10"
    )
    page.click("#edit")


def test_an_azul_position_is_set_up_in_the_editor(page):
    def click(label):
        page.locator("#editor[aria-busy=false]").get_by_label(label, exact=True).first.tap()

    page.goto("/analyse?game=azul&engine=azul_random")
    page.click("#edit")
    page.click("#editor-clear")
    page.get_by_text("Red", exact=True).click()
    click("factory 2")
    expect(page.locator("#editor-error")).to_contain_text("factory 2 holds 1")
    for label in (
        *["factory 2"] * 3,
        "the centre",
        "Player 2's line 3",
        "Player 1's wall, row 1, column 1",
    ):
        click(label)
    page.get_by_label("Player 2's score").fill("17")
    page.keyboard.press("Tab")
    page.click("#editor-done")
    expect(page.locator("#analysis")).to_be_visible()
    position = json.loads(position_in(page))
    first, second = position["players"]
    assert (position["factories"], position["center"]) == ([[], ["red"] * 4, [], [], []], ["red"])
    assert (first["wall"][0], second["score"]) == ("B....", 17)
    assert second["lines"][2] == {"color": "red", "count": 1}
    page.click("#edit")


def test_a_pbn_auction_is_explained_and_bid_to_its_end(page):
    pbn = f"""[Board "7"]
[Dealer "N"]
[Vulnerable "EW"]
[Deal "N:AK2.QJ43.KT8.K65 T98.T98.9765.T98 QJ76.AK65.Q2.742 543.72.AJ43.AQJ3"]
[Contract "4H"]
[Declarer "S"]
[Auction "N"]
1NT =1= Pass 3NT
[Note "1:{MARKUP}"]

[Board "8"]
"""
    page.goto("/bridge")
    expect(page.locator(".hand")).to_have_count(4)
    page.set_input_files(
        "#file", {"name": "a.pbn", "mimeType": "text/plain", "buffer": pbn.encode()}
    )
    expect(page.locator("#warnings")).to_contain_text("no Deal tag")
    expect(page.locator("#meaning")).to_contain_text(re.compile(f"North: 1NT.*15.17.*{MARKUP}"))
    expect(page.locator(".deal-facts")).to_contain_text(
        "In the file: 4H by SouthThe bidder goes on to: 3NT by North"
    )
    with page.expect_response("**/api/bridge/auction"):
        page.get_by_role("button", name="Explain").click()
    page.wait_for_timeout(100)
    expect(page.locator(".deal-facts")).to_contain_text("In the file: 4H")
    page.click("#next")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#meaning")).to_contain_text(re.compile("South: 3NT.*would call: 2♣"))
    page.reload()
    expect(page.locator(".deal-facts")).to_contain_text("3NT by North")

    page.fill("#auction", "1NT 1C")
    page.keyboard.press("Enter")
    expect(page.locator("#deal-error")).to_contain_text("1C is not a legal call")
    expect(page.locator(".deal-facts")).to_contain_text("3NT by North")
