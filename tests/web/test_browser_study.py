import io
import re
import zipfile
from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect

MARKUP = "<img src=x>"
# White misplays 31, and doubles at once. Row 3's 24/1 is illegal.
MATCH = f""" 3 point match

 Game 1
 {MARKUP} : 0                       Bob : 0
  1) 31: 6/2                         42: 8/4 6/4
  2)  Doubles => 2                    Takes
  3) 65: 24/1
"""
SHORT_MATCH = """; [EventDate "{date}"]
 1 point match

 Game 1
 {name} : 0                          Zed : 0
  1) {first}                     42: 8/4 6/4
"""


def upload(page, files):
    payloads = [
        {"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()
    ]
    page.set_input_files("#file", payloads)


def test_an_uploaded_match_is_reviewed_and_its_names_stay_text(page):
    page.goto("/review")
    expect(page.locator("#kinds")).to_contain_text("16 MiB")
    upload(page, {"big.mat": b" " * (16 * 2**20 + 1), "match.doc": MATCH.encode()})
    expect(page.locator("#added")).to_have_text("0 matches added.")
    expect(page.locator("#file-error")).to_contain_text(
        re.compile("limit of 16 MiB.*in one of .mat")
    )
    upload(page, {"match.mat": MATCH.encode()})

    expect(page.locator("#title")).to_have_text(f"Backgammon: {MARKUP} against Bob")
    expect(page.locator("#totals .card")).to_contain_text(["PR", "PR"])
    expect(page.locator("#errors .turn")).to_have_count(2)
    for first_screen in ("#totals", "#errors"):
        expect(page.locator(first_screen)).to_be_in_viewport(ratio=1)
    losses = [
        float(text.split("−")[1]) for text in page.locator("#errors .grade").all_inner_texts()
    ]
    assert losses == sorted(losses, reverse=True)
    page.select_option("#player", label="Bob")
    expect(page.locator("#errors")).to_have_text("None.")
    page.select_option("#player", label="All players")

    page.locator("#turns .turn").first.click()
    expect(page.locator("#verdict")).to_contain_text(re.compile("Blunder.*The best is 8/5 6/5"))
    expect(page.locator("#legend span")).to_have_text(["Best: 8/5 6/5", "Played: 6/2"])
    expect(page.locator(".choices .notes").first).to_contain_text("win")
    expect(page.locator("#board svg")).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    expect(page.locator("#warnings")).to_contain_text("row 3")
    expect(page.locator("#chart")).to_contain_text("Winning chances")
    page.click("#next-error")
    page.reload()
    expect(page.locator("#verdict")).to_contain_text(re.compile("Blunder.*Double.*best is Roll"))
    expect(page.locator(".cube tbody tr")).to_contain_text(["No double", "take", "pass"])
    page.click("#previous-error")


@pytest.fixture
def three_matches(page):
    """Of one player, under two spellings. They come as a file, its copy, a zip and a bad file."""

    def match(name, date, first):
        return SHORT_MATCH.format(name=name, date=date, first=first.ljust(16)).encode()

    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        file.writestr("b.mat", match("Ann", "2026.03.02", "61: 24/23 8/2"))
        file.writestr("c.mat", match("annie7", "2026.03.09", "53: 24/21 8/3"))
    first = match("Ann", "2026.03.01", "31: 6/2")
    page.goto("/review")
    upload(page, {"a.mat": first, "bad.mat": b"no match", "more.zip": archive.getvalue()})
    expect(page.locator("#added")).to_contain_text("added")
    expect(page.locator("#file-error")).to_contain_text("bad.mat")
    upload(page, {"copy.txt": first + b"\n", "again.zip": archive.getvalue()})
    expect(page.locator("#added")).to_have_text("0 matches added, and 3 already in the library.")
    expect(page.locator("#saved-reviews li", has_text="Zed")).to_have_count(3)


def test_one_players_matches_are_pooled_and_exported(page, table, three_matches):
    page.goto("/study?game=backgammon&name=Ann")
    expect(page.locator("#totals")).to_contain_text(re.compile(r"Matches\s2"))
    page.select_option("#spelling", "annie7")
    expect(page.locator("#totals")).to_contain_text(re.compile(r"PR [\d.]+ \(.* to .*Matches\s3"))
    expect(page.locator("#course circle")).to_have_count(3)
    expect(page.locator("#errors .turn")).to_have_count(3)
    assert re.fullmatch(rb"(XGID=\S+\n){3}", table.download("#positions")[1])
    deck = zipfile.ZipFile(io.BytesIO(table.download("#deck")[1]))
    assert "collection.anki2" in deck.namelist()
    page.locator("#errors .turn", has_text="31: 6/2").click()
    expect(page.locator("#verdict")).to_contain_text("Ann: 31: 6/2")
    assert table.download("#annotated")[1].startswith(b"(;FF[4]GM[6]")
    page.go_back()
    expect(page.locator("#errors .turn")).to_have_count(3)


def test_errors_come_back_as_problems(page, table, three_matches):
    page.goto("/study?game=backgammon&name=annie7")
    page.click("#drill")
    expect(page.locator("#counts")).to_have_text("0 due, 1 new, 0 for later")
    for label in ("point 8", "point 6", "Confirm"):
        table.spot(label).tap()
    expect(page.locator("#status")).to_have_text("Right. In the match you played 24/21 8/3.")
    page.click("#next")
    expect(page.locator("#counts")).to_have_text("0 due, 0 new, 1 for later")

    page.goto("/drill?game=backgammon&name=Ann")
    table.board.locator("[data-move]").last.dispatch_event("click")
    expect(page.locator("#status")).to_contain_text("Not yet")


def test_a_click_rolls_the_errors_out(page, api):
    bear_off = "XGID=-AA-AAB------------ab-a-a-:0:0:1:21:0:0:0:0:0"
    key = api.ask("/games", game="backgammon", position=bear_off)["key"]
    api.ask(f"/games/{key}/move", seen=0, move="6/3")
    page.goto(f"/review?game={key}")
    expect(page.locator("#errors .turn")).to_have_count(1)
    page.click("#recheck")
    expect(page.locator("#verdict")).to_contain_text(re.compile("±.*again by rollout"))
    review = api.get(f"/reviews/{parse_qs(urlparse(page.url).query)['key'][0]}").json()
    expect(page.locator("#totals")).to_contain_text(
        f"PR {500 * review['judgements'][0]['loss']:.1f}"
    )


def test_saved_games_of_any_game_are_studied_too(page, table, api, fixtures):
    content = (fixtures / "web/game-1.json").read_bytes().replace(b'"You"', b'"Cy"')
    api.post("/reviews/of-file?name=game.json", content=content)
    page.goto("/study?game=tic_tac_toe&name=Cy")
    expect(page.locator("#totals")).to_contain_text("Loss a move 2.000")
    page.click("#drill")
    table.play("2")
    expect(page.locator("#status")).to_contain_text("Right.")
