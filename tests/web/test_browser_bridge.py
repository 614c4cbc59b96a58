import re
from pathlib import Path

from playwright.sync_api import expect

from plyground.engines.bridge.card_game import BridgeWithCards

GAME = BridgeWithCards()
SEED = next(seed for seed in range(99) if GAME.chance(GAME.initial(), seed, 0).auction.dealer == 2)
AUCTION = ["1NT", "Pass", "Pass", "Pass"]


def played(cards):
    """South declares 1NT, and everyone plays the first legal card."""
    position, moves = GAME.chance(GAME.initial(), SEED, 0), []
    for turn in range(len(AUCTION) + cards):
        moves.append(AUCTION[turn] if turn < len(AUCTION) else GAME.moves(position)[0])
        position = GAME.play(position, moves[-1])
    return position, moves


def test_only_south_s_cards_and_dummy_s_are_sent(api):
    for cards, seen in ((0, [2]), (1, [0, 2]), (52, [0, 1, 2, 3])):
        shown = api.ask("/bridge/table", seed=SEED, moves=played(cards)[1])
        assert [seat for seat, hand in enumerate(shown["hands"]) if hand] == seen
        assert ("result" in shown) == (cards == 52)
    assert "not your turn" in api.refusal("/bridge/table/hint", seed=SEED, moves=AUCTION)
    assert "no robot's turn" in api.refusal("/bridge/table/robot", seed=SEED)
    twice = played(1)[1] + played(1)[1][-1:]
    assert "not a legal card" in api.refusal("/bridge/table", seed=SEED, moves=twice)


def test_a_call_is_answered_by_the_robots_and_can_be_taken_back(page):
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"/deal?seed={SEED}")
    expect(page.locator(".face")).to_have_count(13)
    page.click("[data-call='1C']")
    expect(page.locator("#calls button").nth(3)).to_be_visible()
    page.locator("#calls button").first.click()
    page.click("#undo")
    expect(page.locator("#calls button")).to_have_count(0)
    expect(page.locator("#status")).to_have_text("Your call.")


def test_the_cards_are_played_with_a_hint_and_a_claim_and_then_reviewed(page):
    position, moves = next(p for p in map(played, range(28, 32)) if p[0].to_move == 2)
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"/deal?seed={SEED}&moves={'+'.join(moves)}")
    yours = page.locator("#felt[aria-busy=false] button.face")
    expect(yours).to_have_count(len(GAME.moves(position)))
    page.get_by_role("button", name="Claim").click()
    expect(page.locator("#deal-error")).to_contain_text("refuse the claim")
    page.click("#hint")
    expect(page.locator("#hints")).to_contain_text("the robot's choice")
    card = yours.first.get_attribute("data-card")
    yours.first.click()
    expect(page).to_have_url(re.compile(card))
    expect(yours.first).to_be_visible()
    page.reload()
    expect(yours.first).to_be_visible()
    page.select_option("#claim", "0")
    page.get_by_role("button", name="Claim").click()
    expect(page.locator("#status")).to_contain_text(
        re.compile(r"1NT by South, \d+ tricks? with the")
    )

    page.click("#review")
    expect(page.locator("#verdict")).to_contain_text("South: 1NT")
    for _ in AUCTION:
        page.keyboard.press("ArrowRight")
    expect(page.locator("#verdict")).to_contain_text("Trick 1, West")
    expect(page.locator(".trick .face")).to_have_attribute("data-card", moves[4])
    expect(page.locator(".place .face")).to_have_count(51)
    page.locator("#errors button", has_text="trick").first.click()
    expect(page.locator("#verdict")).to_contain_text(re.compile("It cost .* trick.*Better"))
    expect(page.locator(".face.marked").first).to_be_visible()


def test_a_file_s_board_is_stepped_through_with_its_players_names(page):
    session = (Path(__file__).parents[2] / "examples/session.lin").read_text()
    session = re.sub(r"pn\|[^|]*\|", "pn|<b>s</b>,w,n,e|", session)
    page.goto("/bridge")
    expect(page.locator(".hand")).to_have_count(4)
    upload = {"name": "a.lin", "mimeType": "text/plain", "buffer": session.encode()}
    page.set_input_files("#file", upload)
    page.click("#review")
    expect(page.locator("#title")).to_contain_text("tricks, NS")
    expect(page.locator(".place-S h3")).to_contain_text("<b>s</b>")
    page.click("#next-error")
    expect(page.locator("#verdict")).to_contain_text(re.compile(r"It cost \d"))
