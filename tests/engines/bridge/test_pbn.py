import random
from urllib.parse import quote

import pytest
from endplay.parsers import pbn as endplay_pbn

from plyground.engines.bridge import pbn
from plyground.engines.bridge.laws.auction import parse_auction
from plyground.engines.bridge.laws.cards import Board, parse_deal
from plyground.engines.bridge.pbn import format_game, load_pbn, parse_pbn, read_pbn
from plyground.errors import UserError

HANDS = ["AQ2.K53.J97.KQ42", "KJ9.QT8.AT53.T98", "T8643.A74.KQ2.A5", "75.J962.864.J763"]
DEAL = "N:" + " ".join(HANDS)
GAME = f'[Event "Café"]\n[Board "7"]\n[Dealer "E"]\n[Vulnerable "NS"]\n[Deal "{DEAL}"]\n'
LIN = (
    "pn|s,w,n,e|st||md|4S3468TH47AD2QKC5A,S57H269JD468C367J,S2QAH35KD79JC24QK,|rh||ah|Board 7|sv|n|"
)
BOARD = Board(7, parse_deal(DEAL), 1, "NS")


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "a.pbn").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return read_pbn(tmp_path / "a.pbn")

    return read


@pytest.mark.parametrize(
    "content",
    [
        GAME.encode("utf-8-sig"),
        GAME.encode("latin-1"),
        GAME.encode("utf-16"),
        GAME.replace("\n", "\r\n"),
        GAME.replace("\n", "\r"),
        GAME.replace("\n", " "),
        GAME.replace("\n", "\n\n"),
        GAME.lower(),
        GAME.replace("[", "  ["),
        GAME.replace(' "', '\n"').replace('"]', '"\n]'),
        GAME.replace(f" {HANDS[2]}", f"\n  {HANDS[2]}"),
        GAME.replace("[Deal ", '[Dealer "W"]\n[Deal '),
        GAME + '[Vulnerable "EW"]\n',
        GAME + f'[Deal "{DEAL}"]\n',
        *(GAME.replace(hand, "-") for hand in HANDS),
        LIN,
        LIN.upper().replace("|SV", "|\r\nSV"),
        LIN.replace(",|", "|").replace("ah|Board 7|", "qx|o7|"),
        "https://example.org/handviewer.html?lin=" + quote(LIN),
        GAME.replace(HANDS[0], "SAQ2.HK53.DJ97.CKQ42"),
        GAME.replace(HANDS[1], "♠KJ9♥Q108♦A1053♣1098"),
        GAME.replace(" ", "\xa0").encode("latin-1"),
        GAME.replace(DEAL, DEAL.replace("T", "10")),
        GAME.replace("Café", r"a \"b\" {c; %d"),
        GAME + '[Result ""]\n[Contract "?"]\n[Auction "E"]\nPass =1= 1C\n[Note "1:[x]"]\n*\n',
        GAME + "\nGenerated 1000 hands {\nProduced 1 hands\n",
        f'% PBN 2.1\n% [Deal "x"]\n; [Dealer "W"]\n{{ two\n\n[Deal "y"] }}\n{GAME}',
        f'[Event "a heading with no deal"]\n[Board ""]\n[Dealer "W"]\n\n{GAME}',
        f'[Event ""]\n[Board ""]\n[Dealer ""]\n[Vulnerable ""]\n[Deal ""]\n\n{GAME}',
        *(GAME.replace(DEAL, f"{'NESW'[i]}:" + " ".join(HANDS[i:] + HANDS[:i])) for i in range(4)),
    ],
)
def test_ordinary_variations_give_the_same_board(read, content):
    assert read(content) == [BOARD]


@pytest.mark.parametrize("gap", ["", "\n", " \n\n"])
def test_games_are_told_apart_with_or_without_an_empty_line(read, gap):
    other = GAME.replace('"7"', '"8"').replace('"E"', '"W"')
    assert read(GAME + gap + other) == [BOARD, BOARD._replace(number=8, dealer=3)]


def test_a_game_takes_nothing_from_the_next_one(read):
    assert read(f'[Deal "{DEAL}"]\n\n{GAME}') == [Board(1, BOARD.deal, 0, "None"), BOARD]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("None", "None"),
        ("Love", "None"),
        ("-", "None"),
        ("Both", "All"),
        ("all", "All"),
        ("E-W", "EW"),
    ],
)
def test_each_spelling_of_vulnerability(read, text, meant):
    assert read(GAME.replace('"NS"', f'"{text}"'))[0].vulnerability == meant


@pytest.mark.parametrize("unknown", ["?", ""])
def test_unknown_conditions_are_those_of_the_board_number(read, unknown):
    game = GAME.replace('"E"', f'"{unknown}"').replace('"NS"', f'"{unknown}"')
    assert read(game) == [BOARD._replace(dealer=2, vulnerability="All")]


def test_a_hash_repeats_the_previous_value(read):
    assert read(GAME + "\n" + GAME.replace(DEAL, "#").replace('"NS"', '"#"')) == [BOARD, BOARD]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("AQ2", "AQ", "line 11: .* 12 cards"),
        ("AQ2", "AK2", "line 11: .*SK is in 2 hands"),
        (f" {HANDS[3]}", "", "line 11: .*3 hands"),
        (" ".join(HANDS[2:]), "- -", "line 11: .*2 hands"),
        (DEAL, "?", "line 11: "),
        ('J763"]', "J7", "line 11: .*not a whole tag"),
        ('"NS"', '"Some"', "line 10: .*not a vulnerability"),
        ('"E"', '"Q"', "line 9: .*not a seat"),
    ],
)
def test_a_wrong_board_is_named_by_its_line_and_the_others_are_read(read, old, new, message):
    with pytest.warns(UserWarning, match=f"{message}.*board 7 was skipped"):
        assert read(f"{GAME}\n{GAME.replace(old, new)}\n{GAME}") == [BOARD] * 2
    with pytest.raises(UserError, match=f"holds no deals: {message}"):
        read("\n" * 6 + GAME.replace(old, new))


def test_a_skipped_board_keeps_its_place_in_the_numbering():
    games = parse_pbn("\n".join(f'[Deal "{deal}"]' for deal in (DEAL, "N:x", DEAL))).games
    assert [game.board.number for game in games] == [1, 3]


def test_two_hashes_hold_for_the_later_boards(read):
    later = f'\n[Board "2"]\n[Deal "{DEAL}"]\n'
    boards = read(GAME.replace('"NS"', '"##All"') + later * 2)
    assert [board.vulnerability for board in boards] == ["All"] * 3


@pytest.mark.parametrize("heading", ["\n", '\n[Board "7"]\n', ""])
def test_an_auction_with_no_deal_is_the_other_table_of_the_board_before(heading):
    tables = f'[Auction "E"]\n1NT AP\n{heading}[Auction "E"]\n1NT P 3NT AP\n\n'
    games = parse_pbn(GAME + tables + GAME.replace('"7"', '"8"')).games
    assert [game.board for game in games] == [BOARD, BOARD, BOARD._replace(number=8)]
    assert [game.auction and game.auction.contract.bid for game in games] == ["1NT", "3NT", None]


@pytest.mark.parametrize(
    ("tags", "contract", "tricks"),
    [
        ({"Contract": "3N", "Declarer": "S", "Result": "9"}, "3NT S", 9),
        ({"Contract": "4sx", "Declarer": "^W", "Result": "NS 5"}, "4SX W", 8),
        ({"Contract": "7NTXX E", "Result": "?"}, "7NTXX E", None),
        ({"Contract": "Pass", "Declarer": "", "Result": "0"}, "None", None),
    ],
)
def test_the_file_s_own_contract_and_tricks_need_no_auction(tags, contract, tricks):
    [game] = parse_pbn(GAME + "".join(f'[{k} "{v}"]' for k, v in tags.items())).games
    assert (str(game.result.contract), game.result.tricks) == (contract, tricks)


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ('[Contract "8S"]', "'8S' is not a contract"),
        ('[Contract "4S"]', "no declarer"),
        ('[Contract "4SN"][Result "14"]', "'14' is not a number of tricks"),
        ('[Contract "4S"][Auction "E"] 3S AP', "the contract is 4S E, but the auction gives 3S E"),
    ],
)
def test_a_wrong_contract_or_result_is_named(tags, message):
    [warning] = parse_pbn(GAME + tags).auction_warnings
    assert message in warning


def test_lin_has_calls_with_their_notes_and_a_claim():
    calls = "mb|1N!|an|12-14|nt|a remark|pg||\nmb|d|mb|r|mb|ppp|mc|5|"
    first, second = parse_pbn(f"{LIN}{calls}\n{LIN.replace('d 7', 'd 8')}").games
    assert first.auction == parse_auction("1NT X XX AP", 1, "NS")
    assert (first.notes, first.result.tricks) == ({0: "12-14"}, 5)
    assert second[:2] == (BOARD._replace(number=8), None)


@pytest.mark.parametrize("game", [GAME, LIN])
def test_too_many_boards_are_refused_before_any_is_checked(game, monkeypatch):
    assert len(parse_pbn(game * 3, most=3).games) == 3
    monkeypatch.setattr(pbn, "parse_deal", pytest.fail)
    with pytest.raises(UserError, match="more than 3 boards"):
        parse_pbn(game * 4, most=3)


def test_a_note_keeps_its_accents():
    text = GAME + '[Auction "E"]\n1C =1=\n[Note "1:trèfle français"]'
    assert parse_pbn(text.encode("cp1252")).games[0].notes == {0: "trèfle français"}


def test_a_board_that_is_renumbered_is_reported(read):
    with pytest.warns(UserWarning, match="line 2: the board '7A' is no number, and is called 1"):
        assert read(GAME.replace('"7"', '"7A"')) == [BOARD._replace(number=1)]


def test_a_stray_brace_hides_no_board(read):
    assert read(f"{GAME}\nwhat a lead :-{{\n\n{GAME}\n{{a comment}}\n{GAME}") == [BOARD] * 3


@pytest.mark.parametrize(
    ("middle", "message"),
    [
        ('[Board "8"]\n[Dealer "N"]\n', "line 7: .* no Deal"),
        (f"{{\n{GAME}}}", "line 7: .* hides 1"),
    ],
)
def test_no_board_is_skipped_in_silence(read, middle, message):
    with pytest.warns(UserWarning, match=message):
        assert read(f"{GAME}\n{middle}\n{GAME}") == [BOARD] * 2


@pytest.mark.parametrize("junk", ["{", '[a "', "\r", "[ "])
def test_a_long_run_of_unclosed_marks_is_passed_over(read, junk):
    assert read(GAME + junk * 100_000) == [BOARD]  # quadratic time would be minutes


@pytest.mark.parametrize(
    "section",
    [
        '[Auction "E"]\n1NT =1= Pass 2C! Pass\n2D AP\n[Note "1:strong"]\n',
        '[Auction "E"]\n1NT=1 Pass 2C Pass\n2D AP\n[Note "1:strong"]\n',
        '[Auction "N"]\n- 1N =1= {remark} P\n\n2C P ; more\n\n2D AP\n\nEnd\n[Note "1: strong"]',
    ],
)
def test_the_file_s_own_auction_is_read_with_its_notes(section):
    games = parse_pbn(f"{GAME}{section}\n\n{GAME}").games
    assert [game[:3] for game in games] == [
        (BOARD, parse_auction("1NT P 2C P 2D P P P", 1, "NS"), {0: "strong"}),
        (BOARD, None, {}),
    ]


def test_a_wrong_auction_is_named_and_its_board_is_kept():
    games, _, [warning] = parse_pbn(GAME + '[Auction "E"]\n1NT 1C')
    assert [game[:3] for game in games] == [(BOARD, None, {})]
    assert "line 6" in warning


def test_a_file_without_deals_is_refused(read, tmp_path):
    with pytest.raises(UserError, match="holds no deals"):
        read("deal,dealer\n")
    with pytest.raises(UserError, match="cannot read"):
        read_pbn(tmp_path / "missing.pbn")


def test_an_export_is_read_by_endplay_and_by_us(read):
    auction = parse_auction("P P P 1NT P 2H P 2S X P P P", 1, "NS")
    notes = ["transfer" if call == "2H" else "" for call in auction.calls]
    text = format_game(BOARD, auction, 9, {"Event": 'say "x"\n[Deal "y"]'}, notes)
    assert read(text) == [BOARD]
    assert f'[Deal "E:{HANDS[1]} ' in text  # from the dealer
    [theirs] = endplay_pbn.loads(format_game(BOARD, auction, 9, {}, notes))
    assert (theirs.deal.to_pbn(), theirs.contract.result, len(theirs.auction)) == (DEAL, 1, 12)
    assert theirs.auction[5].announcement == "transfer"


def test_the_exports_of_six_programs(reference_data):
    files = [read_pbn(path) for path in sorted((reference_data / "bridge/pbn").glob("*.pbn"))]
    assert [len(boards) for boards in files] == [1, 8, 1, 50, 3, 4]
    for path in (reference_data / "bridge/pbn").glob("*.pbn"):
        games, *warnings = load_pbn(path)
        assert warnings == [[], []]
        assert all(game.auction.is_over for game in games if game.auction)
    assert str(files[1][0].deal[0]) == "AJ9875.Q.A98.K93"
    assert (files[1][3].dealer, files[1][3].vulnerability) == (3, "All")


@pytest.mark.filterwarnings("ignore:.*line")
def test_a_damaged_file_gives_whole_deals_or_a_clear_error(read):
    rng, outcomes = random.Random(0), set()
    for _ in range(400):
        data = bytearray((GAME + "\n" + GAME).encode())
        for _ in range(rng.randint(1, 4)):
            place = rng.randrange(len(data))
            data[place : place + rng.randint(0, 3)] = rng.choice(
                [rng.randbytes(1), b'"', b"\n", b"{", b""]
            )
        try:
            boards = read(bytes(data))
        except UserError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert all(len({c for hand in b.deal for c in hand.cards}) == 52 for b in boards)
    assert outcomes == {"read", "refused"}
