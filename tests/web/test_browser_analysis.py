import re
from urllib.parse import parse_qs, urlparse

from playwright.sync_api import expect

OPENING_31 = "4HPwATDgc/ABMA 31"
MARKUP = "<img src=x>"
# White doubles at once, and misplays 31. Row 3's 24/1 is illegal.
MATCH = f""" 3 point match

 Game 1
 {MARKUP} : 0                       Bob : 0
  1) 31: 6/2                         42: 8/4 6/4
  2)  Doubles => 2                    Takes
  3) 65: 24/1
"""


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


def test_an_uploaded_match_is_reviewed_and_its_names_stay_text(page):
    def upload(name, content):
        page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})

    page.goto("/review")
    expect(page.locator("#kinds")).to_contain_text("2 MiB")
    upload("big.mat", b" " * (2 * 2**20 + 1))
    expect(page.locator("#file-error")).to_contain_text("limit of 2 MiB")
    upload("match.doc", MATCH.encode())
    expect(page.locator("#file-error")).to_contain_text(".mat")
    upload("match.mat", MATCH.encode())

    expect(page.locator("#title")).to_have_text(f"Backgammon: {MARKUP} against Bob")
    expect(page.locator("#verdict")).to_contain_text(re.compile("Blunder.*The best is 8/5 6/5"))
    expect(page.locator("#board svg")).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    expect(page.locator("#warnings")).to_contain_text("row 3")
    expect(page.locator("#chart")).to_contain_text("Winning chances")
    expect(page.locator("#totals")).to_contain_text("PR")
    page.click("#next-error")
    page.reload()
    expect(page.locator("#verdict")).to_contain_text(re.compile("Blunder.*Double.*best is Roll"))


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
    page.click("#next")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#meaning")).to_contain_text(re.compile("South: 3NT.*would call: 2♣"))
    page.reload()
    expect(page.locator(".deal-facts")).to_contain_text("3NT by North")

    page.fill("#auction", "1NT 1C")
    page.keyboard.press("Enter")
    expect(page.locator("#deal-error")).to_contain_text("1C is not a legal call")
    expect(page.locator(".deal-facts")).to_contain_text("3NT by North")
