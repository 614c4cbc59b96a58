"""The network for the positions between rounds: its inputs, its place in the search, its rows."""

from dataclasses import replace

import numpy as np
import pytest

from plyground.engines.azul.engines import AzulNet
from plyground.engines.azul.features import BAG, OUTLOOK
from plyground.engines.azul.game import Azul
from plyground.engines.azul.round_end.features import encode
from plyground.engines.azul.round_end.layout import ROUND_END
from plyground.engines.azul.round_end_source import AzulRoundEnds
from plyground.engines.azul.sources import AzulPositions
from plyground.engines.inference.cpu.backend import CpuEvaluator
from plyground.errors import UserError

from . import plain
from .test_search import fresh, minimax, searched, with_at_most

GAME = Azul()


@pytest.fixture(scope="module")
def ends(played):
    after = [GAME.play(state, move) for state in played for move in GAME.moves(state)[:2]]
    return [state for state in after if not (GAME.moves(state) or GAME.outcome(state))]


def named(state):
    rows, _ = encode(state)
    return dict(zip(ROUND_END.labels, rows[0].tolist(), strict=True))


def test_the_board_features_match_their_plain_definition(ends):
    assert len(ends) > 50
    for state in ends:
        found, position = named(state), GAME.dump(state)
        own, other = (position["players"][position["toMove"] ^ side] for side in (0, 1))
        lead = sum(
            sign * (player["score"] + plain.bonus(plain.cells(player)))
            for sign, player in ((1, own), (-1, other))
        )
        assert encode(state)[1].tolist() == [lead]
        assert found["ahead"] - found["behind"] == max(-20, min(20, lead))
        for side, player, rival in (("own", own, other), ("other", other, own)):
            wall, need = plain.cells(player), plain.needs(player)
            for row, column in plain.CELLS:
                cell, filled = f"{row + 1}_{column + 1}", (row, column) in wall
                assert found[f"{side}_wall_{cell}"] == filled
                points = 0 if filled else plain.points(wall, (row, column))
                assert found[f"{side}_points_{cell}"] == points
            for colour in plain.COLOURS:
                room = sum(need.get((row, colour), 0) for row in range(5))
                assert found[f"{side}_room_{colour}"] == room
            for row, line in enumerate(player["lines"], 1):
                if line:
                    assert found[f"{side}_line_{row}_{line['color']}"] == 1
                    assert found[f"{side}_line_tiles_{row}_{line['count']}"] == 1
                    same = [(r, x) for r, x in enumerate(rival["lines"], 1) if x]
                    wanted = sum(r - x["count"] for r, x in same if x["color"] == line["color"])
                    assert found[f"{side}_line_rivalry_{row}"] == wanted


def test_no_feature_passes_its_limit(ends):
    assert (encode(np.concatenate(ends))[0] <= ROUND_END.limits).all()


def before_round_5(bag):
    """The starter's first column lacks its last tile: yellow, of which line 5 has three."""
    wall = ["B....", "W....", "K....", "R....", "....."]
    own = {"score": 9, "wall": wall, "lines": [*[{}] * 4, {"color": "yellow", "count": 3}]}
    other = {"score": 9, "wall": ["....."] * 5, "lines": [{}] * 5}
    turn = {"round": 5, "toMove": 0, "nextFirst": 0, "tokenInCenter": True, "bag": bag}
    table = {"factories": [[]] * 5, "center": []}
    return GAME.parse(turn | table | {"players": [own | {"floor": 0}, other | {"floor": 0}]})


def test_a_column_is_expected_only_if_the_known_deal_can_finish_it():
    plenty = named(before_round_5({"yellow": 8, "red": 6, "black": 6}))
    assert (plenty["next_yellow"], plenty["own_line_chance_5"]) == (32, 8)
    assert plenty["own_column_completion_1"] == 8
    assert (plenty["own_plan_points_5"], plenty["own_plan_bonus"]) == (5, 7)
    scarce = named(before_round_5({"yellow": 1, "red": 10, "black": 9}))
    names = ("line_chance_5", "column_completion_1", "plan_points_5")
    assert [scarce[f"own_{name}"] for name in names] == [0, 0, 0]


def value_of_ends(network):
    evaluator = CpuEvaluator(network)

    def value(state):
        rows, leads = encode(state)
        return float(evaluator(rows)[0, 0]) + int(leads[0])

    return value


@pytest.mark.parametrize("batch", [1, 4])
def test_a_search_equals_minimax_on_fresh_evaluations_by_both_networks(
    played, random_network, batch
):
    middle = random_network(OUTLOOK, (64, 16), scale=20)
    end = random_network(ROUND_END, (96, 32), scale=20)
    player = AzulNet(net=middle, round_end_net=end, depth=3, batch=batch, backend="cpu").start()
    in_round, between = fresh(middle), value_of_ends(end)
    for state in with_at_most(played, 11)[::4]:
        if batch > 1 and state["round"] >= 5:  # where it plays for the margin, and not the win
            continue
        expected = minimax(state, 3, lambda s: in_round(s) if GAME.moves(s) else between(s))
        assert searched(player, state) == pytest.approx(expected, abs=0.0051)


def test_the_shipped_one_plays_only_beside_the_outlook_features(random_network):
    assert AzulNet().round_end_network.features == "round_end"
    assert AzulNet(net=random_network(OUTLOOK, (32, 16))).round_end_network
    for settings in ({"net": random_network(BAG, (32, 16))}, {"round_end_net": None}):
        assert AzulNet(**settings).round_end_network is None


@pytest.mark.parametrize("settings", [{}, {"batch": 4, "backend": "cpu"}])
def test_a_depth_or_a_batch_keeps_the_shipped_one(played, settings):
    usual, deep = AzulNet().start(), AzulNet(depth=20, **settings).start()
    for state in with_at_most(played, 6)[::10]:
        if not settings or state["round"] < 5:
            assert searched(deep, state) == pytest.approx(searched(usual, state), abs=1e-4)


def test_given_as_net_it_plays_beside_the_shipped_network(random_network):
    end = random_network(ROUND_END, (32, 16))
    engine = AzulNet(net=end)
    assert engine.round_end_network is end
    assert engine.network.fingerprint == AzulNet().network.fingerprint


def test_a_network_that_it_cannot_play_is_refused(random_network):
    end = random_network(ROUND_END, (32, 16))
    with pytest.raises(UserError, match="features 'round_end'"):
        AzulNet(round_end_net=random_network(BAG, (32, 16))).start()
    with pytest.raises(UserError, match="round_end_net must be auto"):
        AzulNet(net=end, round_end_net=end).start()


def states_in(rows):
    return rows["position"].ravel().view(GAME.state_type)


def test_positions_in_mid_round_cannot_train_it(played):
    with pytest.raises(UserError, match="for positions between rounds"):
        GAME.training_rows(played[0], {"eval": np.zeros(1)}, ROUND_END)


def test_rows_depend_on_their_seed_alone():
    play = AzulRoundEnds(engine=AzulNet(table_mb=1), games=3, nodes=50).start()
    together, (alone,) = play([1, 2, 3]), play([3])
    for name, column in alone.items():
        np.testing.assert_array_equal(together[2][name], column)


def test_with_lambda_1_each_row_and_its_lead_add_up_to_the_same_margin():
    source = AzulRoundEnds(engine=AzulNet(table_mb=1), games=8, explore=0, td_lambda=1)
    ahead, behind = map(ROUND_END.labels.index, ("ahead", "behind"))
    for stored in source.start()(range(8)):
        rows = GAME.training_rows(states_in(stored), stored, ROUND_END)
        leads = rows["features"][:, ahead].astype(int) - rows["features"][:, behind]
        margins = np.abs(rows["eval"] + leads)[np.abs(leads) < 20]
        assert len(rows["eval"]) >= 4
        assert margins == pytest.approx(np.full(len(margins), round(margins[0])), abs=1e-3)


def test_outlook_rows_take_nothing_from_beyond_the_round_end_networks_value():
    source = AzulPositions(
        engine=AzulNet(), games=1, nodes=200, random_moves=0, td_lambda=1, outlook=True
    )
    (rows,) = source.start()([5])
    rounds = states_in(rows)["round"]
    assert len(set(np.abs(rows["eval"][rounds == 1]).round(3))) == 1
    assert len(set(np.abs(rows["eval"]).round(3))) >= 4
    for change in ({"engine": AzulNet(round_end_net=None)}, {"outlook": False}):
        (rows,) = replace(source, **change).start()([5])
        assert set(np.abs(rows["eval"]).round(3)) == {abs(rows["margin"][0])}


def test_the_shipped_one_loses_under_a_twentieth_of_a_point_to_quantisation(ends):
    rows, network = encode(np.concatenate(ends))[0], AzulNet().round_end_network
    assert np.abs(CpuEvaluator(network)(rows) - network.reference(rows)).mean() < 0.05
