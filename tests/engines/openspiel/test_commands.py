import io
import json
import sys

import pytest

from plyground.engines.inference.network import Network
from plyground.engines.openspiel.game import OpenSpielGame

MATCH = ("engine@candidate=openspiel_net", "engine@baseline=openspiel_mcts")
SMALL = "connect_four(rows=4,columns=5)"


@pytest.fixture
def net(tmp_path, random_network):
    path = tmp_path / "random.safetensors"
    path.write_bytes(random_network(OpenSpielGame(SMALL).features, (16,)).to_bytes())
    return path


def records(folder):
    return [json.loads(line) for line in (folder / "records.jsonl").read_text().splitlines()]


def test_self_play_learns_a_game_with_dice_and_a_tournament_ranks_its_generations(cli):
    game = "game=pig(winscore=20)"
    quick = ("selfplay.generations=5", "data.games=150", "data.nodes=8", "model.hidden=[32,16]")
    match = ("match.time_ms=null", "match.nodes=10", "match.pairs=60", "trainer.threads=1")
    run = cli("train", "model=openspiel_mlp", game, *quick, *match, "seed=1", "out=run")
    assert run.report["verdict"] == "win"
    run = cli("arena", "arena=tournament", game, *MATCH, "nets=run", "nodes=5", "pairs=2")
    assert len(run.report["metrics"]) == 6


def test_a_gate_judges_three_seats_by_whole_deals(cli, tmp_path):
    gate = (
        "selfplay.gate={_target_:plyground.arenas.elo.EloArena,pairs:12,nodes:4,"
        "candidate:${match.candidate},baseline:${match.candidate},sprt:{elo0:0,elo1:50}}",
    )
    quick = ("selfplay.generations=2", "data.games=40", "data.nodes=4", "model.hidden=[16]")
    match = "match.pairs=1", "match.time_ms=null", "match.nodes=4"
    game = "game=pig(players=3,winscore=8)"
    run = cli("train", "model=openspiel_mlp", game, *quick, *gate, *match, "out=run")
    assert run.status == 0, run.err
    deals = records(tmp_path / "run/generation-002/gate")
    assert [len(deal["games"]) for deal in deals] == [3] * 12
    assert run.report["details"]["generations"][2] | {"strength": None} == {
        "generation": 2,
        "promoted": False,
        "gate": "inconclusive",
        "strength": None,
    }


def test_training_goes_on_from_a_network_without_a_policy_head(cli, net, tmp_path):
    words = (f"game={SMALL}", f"model.init={net}", "model.hidden=[16]", "data.games=40")
    run = cli(
        "train", "model=openspiel_mlp", *words, "selfplay.generations=1", "match=null", "out=run"
    )
    assert run.status == 0, run.err
    assert not Network.load(tmp_path / "run/net.safetensors").extra_heads


def test_both_games_of_a_pair_share_a_random_opening(cli, net, tmp_path):
    engines = ("engine@baseline=openspiel_net", f"candidate.net={net}", f"baseline.net={net}")
    words = (f"game={SMALL}", MATCH[0], *engines, "nodes=10", "pairs=20", "seed=1")
    assert cli("arena", *words, "out=default").report["metrics"]["score"]["value"] == 0.5
    pairs = [[game["moves"] for game in pair["games"]] for pair in records(tmp_path / "default")]
    assert all(first == second for first, second in pairs)
    assert len({tuple(first[:4]) for first, _ in pairs}) >= 18
    cli("arena", *words, "opening_moves=0", "out=none")
    assert len({str(pair["games"][0]["moves"]) for pair in records(tmp_path / "none")}) == 1


def test_the_protocol_gives_moves_as_numbers(cli, net, monkeypatch):
    request = {"position": {"game": SMALL, "history": [0, 1, 0, 1, 0, 1]}, "top": 0, "nodes": 1}
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(json.dumps(request).encode())))
    monkeypatch.setattr(sys, "stdout", sys.stdout)
    run = cli("analyze", "engine=openspiel_net", f"engine.net={net}", f"game={SMALL}", "position=-")
    moves = json.loads(run.out)["moves"]
    assert sorted(move["move"] for move in moves) == [0, 1, 2, 3, 4]
    after = {"game": "connect_four(columns=5,rows=4)", "history": [0, 1, 0, 1, 0, 1, 0]}
    best = {"move": 0, "value": 1, "proven": "win", "meaning": "x0", "line": [0], "after": after}
    assert moves[0] == best


def test_analyze_and_gendata_take_the_same_key(cli):
    position = 'position={"history": [0, 3, 1, 4]}'
    run = cli("analyze", "engine=openspiel_mcts", "game=tic_tac_toe", position, "top=1")
    assert ["2", "+1.000", "win"] in [line.split()[:3] for line in run.out.splitlines()]
    run = cli("gendata", "data=openspiel_selfplay", "game=tic_tac_toe", "games=10", "table=csv")
    assert 4 * 10 <= run.report["metrics"]["rows"]["value"] <= 4 * 90  # in four symmetries
    three = "game=pig(players=3,winscore=6)"
    assert cli("gendata", "data=openspiel_selfplay", three, "games=3", "table=csv").status == 0


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (("train", "model=openspiel_mlp"), "game must be set"),
        (("train", "model=openspiel_mlp", "game=phantom_ttt"), "hidden information"),
        (("train", "model=azul_32x16", "game=connect_four"), "not used"),
        (("gendata", "game=connect_four"), "not used"),
        (("arena", "arena=money", "game=backgammon"), "not used"),
        (("arena", "game=connect_four", *MATCH), "needs net="),
        (("arena", "arena=tournament", "game=connect_four", *MATCH), "needs net="),
        (("analyze", "engine=openspiel_net", "game=connect_four"), "needs net="),
    ],
)
def test_a_wrong_use_of_game_is_refused_before_any_work(cli, tmp_path, words, reason):
    run = cli(*words)
    assert run.status == 2 and reason in run.err and not (tmp_path / "outputs").exists()
