"""GTP, UGI and UCI, against real programs and real clients."""

import io
import json
import os
import shutil
import sys

import pyspiel
import pytest
from open_spiel.python.bots.gtp import GTPBot

from plyground.arenas.elo import EloArena
from plyground.engines.external import External
from plyground.engines.interface import Analysis, Budget, Choice, Engine, Player
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.protocol import SESSIONS, EngineAnalyst
from plyground.engines.search.random_player import RandomPlayer
from plyground.errors import RunError, UserError
from plyground.runs.run import Run


class Plain(Engine, Player):
    """Plays its first legal move, and notes its budgets."""

    name, game = "plain", None

    def __init__(self, game):
        self.game, self.budgets = OpenSpielGame(game), []

    def start(self):
        return self

    def analyze(self, position, budget, top=1):
        self.budgets.append(budget)
        return Analysis([Choice(self.game.moves(position)[0], 0.25)], nodes=7)


class Random(Plain):
    def start(self):
        return RandomPlayer(self.game)


def program(name, *arguments, **settings):
    if not (path := shutil.which(name, path=f"{os.environ['PATH']}:/usr/games")):
        pytest.skip(f"{name} is not installed")
    return External(command=(path, *arguments), **settings)


def match(candidate, baseline, folder=None, **settings):
    arena = EloArena(candidate=candidate, baseline=baseline, **{"pairs": 1} | settings)
    return arena.run(Run(0, folder))


def games_in(folder):
    lines = (folder / "records.jsonl").read_text().splitlines()
    return [game for line in lines for game in json.loads(line)["games"]]


def is_faultless(result):
    faults = ("crashes", "illegal_moves", "time_losses")
    return not any(counts[fault] for counts in result.engines.values() for fault in faults)


def test_grhino_beats_random_othello_through_forced_passes(tmp_path):
    rhino = program("gtp-rhino", "-l", "1", protocol="gtp")
    result = match(rhino, Random("othello"), tmp_path, pairs=3, tc=60)
    assert is_faultless(result) and result.metrics["score"].value > 0.8
    assert any("64" in game["moves"] for game in games_in(tmp_path))  # a pass


def test_gnugo_beats_random_go():
    rules = "--chinese-rules", "--capture-all-dead"
    gnugo = program("gnugo", "--mode", "gtp", *rules, protocol="gtp", options={"level": 0})
    result = match(gnugo, Random("go(board_size=7)"), nodes=5)
    assert is_faultless(result) and result.metrics["score"].value == 1
    assert "GTP has no node budget, so the candidate played without one" in result.warnings


@pytest.mark.parametrize("limits", [{"nodes": 500}, {"tc": "20+0.01", "time_ms": 3}])
def test_stockfish_mates_random_chess_from_a_book(tmp_path, limits):
    (tmp_path / "book").write_text('{"history": [2426]}')  # 1. e4
    stockfish = program("stockfish", protocol="uci", options={"Hash": 1})
    result = match(stockfish, Random("chess"), book=tmp_path / "book", **limits)
    assert is_faultless(result) and result.metrics["score"].value == 1
    assert result.engines["candidate"]["nodes"] > 0


def scripted(protocol, reply, game="othello"):
    """A program that answers each `line` with the value of the Python expression `reply`."""
    code = f"import sys\nfor line in sys.stdin: print({reply}, flush=True)"
    command = sys.executable, "-S", "-c", code
    return External(command=command, protocol=protocol, plays=game, timeout_s=20)


UGI = r"{'ugi': 'ugiok', 'isready': 'readyok', 'go': 'bestmove z9'}.get(line.split()[0], '')"


@pytest.mark.parametrize(
    ("protocol", "reply", "message"),
    [
        ("gtp", "'hello'", "begins with neither = nor ?.*< hello"),
        ("gtp", r"'? no\n' if 'play' in line else '=\n'", "it refused `play black.*< . no"),
        ("gtp", r"'= a1\n'", "a1 is not a legal move.*> genmove"),
        ("ugi", UGI, "z9 is not a legal move.*> position startpos moves"),
        ("uci", "sys.exit('no weights')", "it ended.*Its stderr:\n  no weights"),
    ],
)
def test_a_breach_stops_the_match_and_shows_what_was_said(protocol, reply, message):
    with pytest.raises(RunError, match=f"(?s)the baseline external broke the .*{message}"):
        match(Random("othello"), scripted(protocol, reply))


def test_a_resignation_is_a_loss_and_no_forfeit(tmp_path):
    result = match(Random("othello"), scripted("gtp", r"'= resign\n'"), tmp_path, pairs=6)
    assert result.verdict == "win" and all(game["resigned"] for game in games_in(tmp_path))


def test_a_game_with_chance_is_refused():
    with pytest.raises(UserError, match="no chance and nothing hidden, which pig"):
        scripted("gtp", "''", game="pig").start()


def served(protocol, engine, *commands):
    answers = io.StringIO()
    session = SESSIONS[protocol](EngineAnalyst(engine), Budget(nodes=9), 0, answers)
    session.serve(io.BytesIO("\r\n".join(commands).encode()))
    return answers.getvalue()


def test_gtp_answers_by_the_specification():
    exchanges = {
        "7 protocol_version # a comment": "=7 2",
        "boardsize 9": "? unacceptable size",
        "boardsize 8": "= ",
        "undo": "? cannot undo",
        "play white d3": "? illegal move: it is not white's turn",
        "play black a1": "? illegal move",
        "play black": "? syntax error",
        "play B D3": "= ",
        "reg_genmove w": "= c3",
        "genmove white": "= c3",
        "final_score": "? cannot score",
        "known_command genmove": "= true",
        "8 dance": "?8 unknown command",
        "quit": "= ",
    }
    said = served("gtp", Plain("othello"), *exchanges, "name")
    assert said.split("\n\n")[:-1] == list(exchanges.values())


@pytest.mark.parametrize(
    ("protocol", "commands", "time_ms"),
    [
        ("gtp", ["time_settings 100 0 0", "genmove b"], 5000),
        ("gtp", ["time_settings 0 2 1", "genmove b"], 1000),
        ("gtp", ["time_settings 9 30 5", "time_left b 20 4", "genmove b"], 5000),
        ("gtp", ["time_settings 0 1 0", "genmove b"], None),
        ("ugi", ["position startpos moves d3", "go p1time 9 p2time 2100 p2inc 100"], 200),
        ("ugi", ["go movetime 40"], 40),
    ],
)
def test_a_move_gets_its_share_of_the_clients_clock(protocol, commands, time_ms):
    served(protocol, engine := Plain("othello"), *commands)
    assert [budget.time_ms for budget in engine.budgets] == [time_ms]


def test_ugi_answers_queries_and_never_searches_after_a_wrong_position():
    commands = ["position startpos moves 0 3 1 4 2", "query result", "query gameover"]
    commands += ["position startpos moves 0", "query p1turn", "go nodes 3"]
    said = served("ugi", Plain("tic_tac_toe"), *commands, "position startpos moves 0 0", "go")
    assert said.splitlines() == [
        *("response p1win", "response true", "response false"),
        *("info nodes 7 score cp 25 pv 1", "bestmove 1"),
        "info string error: 0 is not a legal move",
        *("info string error: the last position was wrong", "bestmove 0000"),
    ]


def test_uci_reads_fen_castling_and_promotion_and_stops_an_endless_search():
    position = "position fen 4k3/P7/8/8/8/8/8/4K2R w K - 0 1 moves e1g1 e8e7 a7a8n"
    said = served("uci", Plain("chess"), position, "go infinite", "stop", "position fen 8/8 w")
    *_, best, refusal = said.splitlines()
    assert best.startswith("bestmove e7") and "is not a position in FEN" in refusal


def ours(game, protocol):
    words = "engine=openspiel_mcts", f"game={game}", "position=-", f"protocol={protocol}"
    return [sys.executable, "-m", "plyground", "analyze", *words, "nodes=5"]


def test_openspiels_gtp_client_plays_a_whole_game_with_us():
    game = pyspiel.load_game("othello")
    state, bot = game.new_initial_state(), GTPBot(game, ours("othello", "gtp"))
    while not state.is_terminal():
        if state.current_player():
            bot.inform_action(state, 1, action := state.legal_actions()[0])
        else:
            action = bot.step(state)
        state.apply_action(action)
    assert bot.gtp_cmd("final_score") == {1: "b+1", 0: "0", -1: "w+1"}[state.returns()[0]]
    bot.close()


def test_openspiels_uci_client_gets_a_mate_from_us(tmp_path):
    (script := tmp_path / "engine").write_text(f"#!/bin/sh\nexec {' '.join(ours('chess', 'uci'))}")
    script.chmod(0o755)
    bot = pyspiel.make_uci_bot(str(script), 200, False, {}, pyspiel.SearchLimitType.NODES)
    state = pyspiel.load_game("chess").new_initial_state("6k1/5ppp/8/8/8/8/8/R3K3 w Q - 0 1")
    assert state.action_to_string(bot.step(state)) == "Ra8#"


def test_our_ugi_server_plays_our_ugi_client_on_a_clock():
    server = External(command=ours("tic_tac_toe", "ugi"), protocol="ugi")
    result = match(server, Random("tic_tac_toe"), pairs=2, tc="20+1")
    assert is_faultless(result) and result.engines["candidate"]["nodes"] > 0
