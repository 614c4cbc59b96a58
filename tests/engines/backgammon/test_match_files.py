import random
import re
import subprocess
import zlib
from contextlib import suppress
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyground.engines.backgammon.game import BACKGAMMON, BackgammonMatch, Stakes
from plyground.engines.backgammon.gnubg_cli import find_gnubg
from plyground.engines.backgammon.matches.files import MAX_BYTES, read_match
from plyground.engines.backgammon.matches.mat_writer import mat_lines
from plyground.engines.backgammon.matches.played import next_row
from plyground.errors import UserError

NAMES = ("Ann", "Bob")
SHORT = """\
; [Site "somewhere"]
5 point match

 Game 1
 Ann : 0                        Bob : 0
  1)                            31: 8/5 6/5
  2) 62: 24/18 13/11            61: 13/7* 8/7
  3) 66: Cannot Move             Doubles => 2
  4)  Takes                     43: 24/20 13/10
  5) 21: bar/23 24/23           52: 20/13
                                 Wins 2 points
"""
SECOND = SHORT[SHORT.index(" Game 1") :].replace("Game 1", "Game 2").replace("Bob : 0", "Bob : 2")


@pytest.fixture(scope="module")
def games():
    """A match to 5 of arbitrary moves, with a take, a drop and a Crawford game."""
    rules = BackgammonMatch(Stakes(length=5))
    for seed in range(100):
        rng, position, moves = random.Random(seed), rules.initial(), []
        while not rules.outcome(position):
            position = rules.chance(position, seed, 0)
            weights = [20, 1] if position.may_double else None
            moves.append((position, rng.choices(rules.moves(position), weights)[0]))
            position = rules.play(*moves[-1])
        crawford = any(position.stakes.crawford for position, _ in moves)
        if crawford and {"take", "drop"} <= {move for _, move in moves}:
            return [list(game) for _, game in groupby(moves, lambda pair: pair[0].game)]
    raise AssertionError("no seed gave such a match")


def turns(match):
    """Without `rolling`, which tells only whether a declined double is written down."""
    return [(BACKGAMMON.dump(t.position), t.move, t.row) for g in match.games for t in g.turns]


def turns_of(games):
    """What `turns` should give for games of (position, move) pairs."""
    found = []
    for moves in games:
        row = 0
        for position, move in moves:
            found.append((BACKGAMMON.dump(position), move, next_row(row, position.decider)))
            if move != "roll":  # it shares its row with the move that follows
                row = found[-1][-1]
    return found


def test_what_we_write_reads_back_whole(games):
    match = read_match("\n".join(mat_lines(NAMES, games)).encode())
    ends = [BACKGAMMON.play(*moves[-1]) for moves in games]
    assert (match.names, match.length, match.warnings) == (NAMES, 5, [])
    assert turns(match) == turns_of(games)
    assert [(g.winner, g.points) for g in match.games] == [
        (end.winner(), abs(end.points())) for end in ends
    ]


@pytest.mark.skipif(not find_gnubg(), reason="the gnubg program is not installed")
def test_gnubgs_own_mat_and_sgf_of_a_match_read_the_same(games, tmp_path):
    (tmp_path / "ours.mat").write_text("\n".join([*mat_lines(NAMES, games), ""]))
    script = "import mat ours.mat\nsave match its.sgf\nexport match mat its.mat\n"
    command = [find_gnubg(), "-t", "-q", "-r", "-s", tmp_path]
    subprocess.run(command, input=script, text=True, capture_output=True, cwd=tmp_path, check=True)
    for name in ("its.sgf", "its.mat"):
        match = read_match((tmp_path / name).read_bytes())
        assert turns(match) == turns_of(games) and not match.warnings


@pytest.mark.parametrize(
    "data",
    [
        SHORT.replace("\n", "\r\n").encode("utf-8-sig"),
        SHORT.replace("\n", "\r").encode(),
        SHORT.encode("utf-16"),
        SHORT.replace("somewhere", "café").encode("latin-1"),
        SHORT.upper().encode(),
        SHORT.replace("\n", "\n\n").replace(" ", "\N{NO-BREAK SPACE}").encode(),
        re.sub("  +", "\t", SHORT).replace("\tWins", "\t\tWins").encode(),
        SHORT.replace(" " * 8, "\t").encode(),
        SHORT.replace("Bob : 0", "Bob : 0  (friendly)").replace("\n", "\0\n").encode(),
        ("My match\n" + SHORT).encode(),
    ],
)
def test_ordinary_variations_of_a_file_give_the_same_turns(data):
    match = read_match(data)
    assert turns(match) == turns(read_match(SHORT.encode())) and not match.warnings
    assert match.games[0].winner == 1


@pytest.mark.parametrize("gap", [" ", "\t"])
@pytest.mark.parametrize("row", ["", "  6)"])
def test_collapsed_spaces_give_the_same_turns_and_lose_only_the_resignation(gap, row):
    match = read_match(re.sub("  +", gap, SHORT.replace(" " * 33, row + " " * 33)).encode())
    assert turns(match) == turns(read_match(SHORT.encode()))
    assert match.warnings == ["game 1: its result is in neither player's column"]
    assert match.games[0].winner is None


def test_names_in_windows_1252_stay_apart():
    text = SHORT.replace("Ann", "Märta").replace("Bob", "Mårta")
    assert read_match(text.encode("cp1252")).names == ("Märta", "Mårta")


def test_an_unused_die_may_be_written_as_a_move_from_0_to_0():
    text = "5 point match\nGame 1\nA : 0  B : 0\n; Set Pos=--A---------------------c-/0\n"
    match = read_match(f"{text}1) 21: 2/0 0/0".encode())
    assert match.games[0].turns[-1].move == "2/off" and not match.warnings


def test_nackgammons_set_up_is_no_roll():
    fields = "3;0;1;0;1;A;B;0;0;0;1;0;0;-2;-2;0;0;0;4;0;3;0;0;0;-4;4;0;0;0;-3;0;-4;0;0;0;2;2;0;4;3;"
    start, row = "3 point match\nGame 1\nA : 0  B : 0\n", "43: 24/20 23/20  65: 24/18 23/18"
    marked = read_match(f"{start}1){' ' * 30}12: Illegal play ({fields})\n2) {row}".encode())
    tagged = read_match(f'; [Variation "NackGammon"]\n{start}2) {row}'.encode())
    assert turns(marked) == turns(tagged) and not marked.warnings
    assert [turn.position.dice for turn in marked.games[0].turns] == [(4, 3), None, (6, 5)]


@pytest.mark.parametrize(
    ("old", "new", "warning", "known_moves"),
    [
        ("24/18 13/11", "24/18 13/10", "row 2: .* illegal.* as written", 6),
        ("24/18 13/11", "????", "row 2: .* unknown.* rest of this game", 1),
        ("Cannot Move", "????", "row 3: .* forced", 7),
        ("24/20 13/10", "23/20 13/9", "row 4: .* illegal", 4),
        ("52: 20/13", "52: ????", "row 5: .* unknown", 6),
        ("43:", "73:", "row 4: a roll is two dice", 4),
        ("  3) 66: Cannot Move             Doubles => 2\n", "", "row 3: the row is missing", 3),
        ("66: Cannot Move", "66: Illegal play (1;2)", "row 3: .* illegal", 3),
        ("  3)", f"; Set Pos={'P' * 26}/0\n  3)", "row 3: .* rest of this game", 3),
        ("62:", "sixty-two", "row 2: .* cannot be read", 1),
        (" Takes", "", "row 4: the double before this roll has no answer|acts twice", 4),
    ],
)
def test_a_fault_is_reported_with_its_game_and_row(old, new, warning, known_moves):
    match = read_match((SHORT.replace(old, new) + SECOND).encode())
    assert re.search(f"game 1, {warning}", match.warnings[0]), match.warnings
    counts = [sum(bool(t.position.dice and t.move) for t in game.turns) for game in match.games]
    assert counts == [known_moves, 7]


@pytest.mark.parametrize(
    "second", [SECOND[:14], SECOND.replace("Ann : 0", "Ann"), re.sub(".*Ann.*", "", SECOND)]
)
def test_a_game_without_its_score_is_left_out(second):
    match = read_match((SHORT + second).encode())
    assert turns(match) == turns(read_match(SHORT.encode()))
    assert match.warnings[-1] == "game 2 is left out: its score is missing or cannot be read"


@pytest.mark.parametrize("fault", ["MI[ws:x];", ";AW[?]", ";CV[x]"])
def test_a_fault_in_one_sgf_game_leaves_the_others(fault):
    match = read_match(f"(;GM[6];B[31qtst])(;GM[6]{fault};B[31qtst])".encode())
    assert len(turns(match)) == 1 and match.warnings[0].startswith("game 2")


@pytest.mark.parametrize("indent", ["", " "])
def test_a_resignation_that_lost_its_column_is_not_given_to_the_wrong_player(indent):
    match = read_match(re.sub("(?m)^ +", indent, SHORT + SECOND).encode())
    assert [(game.winner, game.points) for game in match.games] == [(1, 2), (None, 0)]
    assert match.warnings == ["game 2: its result is in neither player's column"]


def test_a_score_that_does_not_follow_is_reported():
    assert not read_match((SHORT + SECOND).encode()).warnings
    (warning,) = read_match((SHORT + SECOND.replace("Bob : 2", "Bob : 0")).encode()).warnings
    assert "game 2: its score does not follow" in warning


def test_an_unknown_move_is_worked_out_from_the_later_ones(games):
    lines = list(mat_lines(NAMES, [max(games, key=len)]))
    whole = turns(read_match("\n".join(lines).encode()))
    row = next(index for index, line in enumerate(lines) if line.startswith("  2)"))
    lines[row] = re.sub(r": [0-9/* ]+?(?=  )", ": ????", lines[row], count=1)
    match = read_match("\n".join(lines).encode())
    (lost,) = set(whole) - set(turns(match))
    assert len(match.warnings) == 1 and f"fit {lost[1]}" in match.warnings[0]


def test_a_beaver_turns_the_cube_again_and_keeps_it():
    money = SHORT.replace("5 point", '; [Jacoby "Off"]\n0 point').replace("Takes", "Beavers => 4")
    played = read_match(money.encode()).games[0].turns
    assert played[-1].position.stakes == Stakes(cube=4, owner=0, beavers=True)
    assert [turn.move for turn in played[7:10]] == ["double", "beaver", "take"]


def test_gammonviews_record_of_a_match_reads_the_same(games, monkeypatch):
    """Its reader of `.mat` gives the record that its readers of `.xg` and `.bgf` do."""
    library, text = pytest.importorskip("gvformat"), "\n".join(mat_lines(NAMES, games))
    for damaged in (b"RGMH" + bytes(9000), b'{"format":"BGF"}\nno match'):
        with pytest.raises(UserError, match="damaged"):
            read_match(damaged)
    with pytest.raises(UserError, match="unpacked, it is longer"):
        read_match(b'{"format":"BGF"}\n' + zlib.compress(bytes(2**26 + 1), 1))
    monkeypatch.setattr(library, "convert_xg", lambda _: library.mat_to_ogxm(text))
    match = read_match(b"RGMH")
    assert turns(match) == turns_of(games) and (match.names, match.warnings) == (NAMES, [])


def test_a_set_position_is_read_from_both_formats():
    mat = "1 point match\nGame 1\nA : 0  B : 0\n; Set Pos=--A--A------------------a-/0\n1) 21: 5/2"
    sgf = "(;GM[6]MI[length:1];PL[W]AE[a:y]AW[b][e]AB[x];W[21eb]C[a comment (\\]];)"
    for text in (mat, sgf):
        ((position, move, _),) = read_match(text.encode()).games[0].turns
        assert (position.board[0, [2, 5]].tolist(), position.board[1, 1], move) == (
            [1, 1],
            1,
            "5/2",
        )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "neither SGF nor"),
        (SHORT.replace("5 point match", ""), "line 4: .*point match"),
        (SHORT + SHORT, "second match"),
        (SHORT.replace("5 point", "99 point"), "match length"),
        (SHORT.replace("Ann : 0", "Ann : 5"), "score is 5-0"),
        ('; [Variation "HyperGammon"]\n' + SHORT, "variation"),
        ("(;GM[1];B[dd])", "not of standard backgammon"),
        (" " * (MAX_BYTES + 1), "limit"),
        ("(;GM[6]" + "(;" * 10**6, "nest deeper than the limit"),
        ("(;GM[6]" + ";" * 10**6, "limit of 500,000 nodes"),
        (SHORT + "\n" * 10**6, "limit of 100,000 lines"),
    ],
    ids=range(11),
)
def test_what_is_no_match_is_refused(text, reason):
    with pytest.raises(UserError, match=reason):
        read_match(text.encode())


@settings(max_examples=150)
@given(
    st.sampled_from([SHORT, "(;GM[6]MI[length:3];B[31qtst];W[double];B[take];CV[4];W[62xrmk])"]),
    st.integers(0, 400),
    st.integers(0, 9),
    st.lists(
        st.sampled_from([*"0169:/()[];\n ", "Takes", " Doubles ", "Drops", "Game 2\n"]), max_size=3
    ),
)
def test_a_mistyped_file_is_read_or_refused(text, at, cut, new):
    at %= len(text)
    with suppress(UserError):
        match = read_match((text[:at] + "".join(new) + text[at + cut :]).encode())
        for turn in (turn for game in match.games for turn in game.turns if turn.move):
            assert turn.move in BACKGAMMON.moves(turn.position)


def test_the_files_of_programs_and_sites(reference_data):
    found = {}
    for path in (reference_data / "backgammon/matches").iterdir():
        match = read_match(path.read_bytes())
        faults = [warning.partition(":")[0] for warning in match.warnings]
        found[path.name] = [(game.winner, game.points) for game in match.games], faults
    assert len(found) == 12
    assert found["gnubg-7pt.mat"] == ([(1, 2), (0, 2), (0, 4), (0, 3)], [])
    assert found["galaxy-3pt-losses-right.txt"] == ([(0, 3)], [])
    assert found["backgammonhub-5pt-excerpt.sgf"] == ([(0, 2), (0, 2), (1, 1)], [])
    assert {name: faults for name, (_, faults) in found.items() if faults} == {
        "choue-7pt-unfinished.txt": ["game 2, row 24"],
        "studio-3pt-4016-points.txt": ["game 2, row 24"],
    }
