import numpy as np
import pytest

from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.openspiel.selfplay import OpenSpielSelfPlay
from plyground.engines.search.tree import TreeSelfPlay


def self_play(game, **settings):
    """With nothing switched on that a test does not ask for."""
    plain = {"nodes": 40, "opening_moves": 0, "symmetries": False, "keep_tree": False}
    return TreeSelfPlay(plays=game, games=1, **plain | {"searched_rows": "always"} | settings)


@pytest.mark.parametrize("name", ["connect_four", "einstein_wurfelt_nicht"])
def test_a_games_rows_depend_on_its_seed_alone(random_network, name):
    game = OpenSpielGame(name)
    play = TreeSelfPlay(plays=game, games=1, net=random_network(game.features, (16,))).start()
    together = play(range(20))
    for seed in (0, 19):
        for column, values in play([seed])[0].items():
            assert np.array_equal(values, together[seed][column])
    assert len({rows["features"].tobytes() for rows in together}) == 20
    assert all(np.abs(rows["eval"]).max() <= 1 for rows in together)


def test_labels_are_seat_0s_true_values_when_the_search_sees_everything(random_network):
    game = OpenSpielGame("nim(pile_sizes=1;2;3,is_misere=false)")
    known = {}

    def solve(state):
        if state.is_terminal():
            return state.returns()[0]
        values = [solve(state.child(action)) for action in state.legal_actions()]
        known.update(zip(map(bytes, game.successors(state).features), values, strict=True))
        return min(values) if state.current_player() else max(values)

    solve(game.initial())
    source = self_play(game, nodes=10**5, random_moves=0.5, td_lambda=0)
    games = source.played_by(random_network(game.features, (16,))).start()(range(10))
    for rows in games:  # the last row is the position after the first move, a random one
        assert rows["eval"][-1] == known[bytes(rows["features"][-1])]
    assert {rows["eval"][-1] for rows in games} == {-1}  # 1, 2 and 3 have a nim-sum of 0


def test_without_a_network_a_game_is_labelled_by_its_end():
    games = self_play(OpenSpielGame("pig(winscore=15)"), nodes=1).start()(range(9))
    labels = [set(rows["eval"].tolist()) for rows in games]
    assert {1} in labels and {-1} in labels


def test_a_costlier_game_gets_fewer_games_unless_they_are_set():
    def games(name, **settings):
        return OpenSpielSelfPlay(plays=OpenSpielGame(name), **settings).games

    assert games("tic_tac_toe") > games("connect_four") > games("othello") > games("chess") >= 40
    assert games("chess", games=77) == 77


def test_too_many_actions_or_a_network_without_the_head_give_no_policy(random_network):
    wide, board = OpenSpielGame("banqi"), OpenSpielGame("tic_tac_toe")
    for game, net in ((wide, None), (board, random_network(board.features, (16,)))):
        assert "policy" not in self_play(game, net=net, nodes=1, policy=True).start()([0])[0]


@pytest.mark.parametrize("name", ["tic_tac_toe", "pig(winscore=6)"])
def test_a_random_opening_never_ends_the_game(name):
    source = self_play(OpenSpielGame(name), opening_moves=50, policy=True)
    games = source.start()(range(30))
    assert len(games) == 30 and all(len(rows["features"]) == len(rows["eval"]) for rows in games)


def test_an_openings_moves_give_no_rows():
    source = self_play(OpenSpielGame("connect_four"), opening_moves=3)
    stones = [rows["features"][:, :84].sum(axis=1).min() for rows in source.start()(range(30))]
    assert set(stones) == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("name", "like"), [("tic_tac_toe", "never"), ("pig(winscore=9)", "always")]
)
def test_searched_rows_can_be_kept_to_games_with_chance(random_network, name, like):
    game, counts = OpenSpielGame(name), {}
    net = random_network(game.features, (16,))
    for when in ("always", "with_chance", "never"):
        games = self_play(game, net=net, searched_rows=when).start()(range(5))
        counts[when] = sum(len(rows["eval"]) for rows in games)
    assert counts["always"] > 2 * counts["never"]
    assert counts["with_chance"] == pytest.approx(counts[like], rel=0.05)


def test_each_row_is_repeated_as_its_mirror_image_with_the_same_label():
    plain, both = (
        self_play(OpenSpielGame("connect_four"), symmetries=on).start()([0])[0]
        for on in (False, True)
    )
    rows = plain["features"]
    mirrored = np.hstack(
        [rows[:, :126].reshape(-1, 18, 7)[..., ::-1].reshape(-1, 126), rows[:, 126:]]
    )
    assert np.array_equal(both["features"], np.vstack([rows, mirrored]))
    assert both["eval"].tolist() == 2 * plain["eval"].tolist()


@pytest.mark.parametrize("net", [True, False])
def test_a_kept_tree_gives_the_rows_of_legal_games(random_network, net):
    game = OpenSpielGame("connect_four(rows=4,columns=5)")
    network = random_network(game.features, (16,)) if net else None
    source = self_play(game, net=network, searched_rows="never", keep_tree=True)
    for rows in source.start()(range(10)):
        state = game.initial()
        for row in rows["features"][::-1]:
            after = game.successors(state)
            state = after.positions[[*map(bytes, after.features)].index(bytes(row))]
        assert game.successors(state).finished


def test_a_kept_tree_solves_more_positions_with_the_same_nodes(random_network):
    game = OpenSpielGame("nim(pile_sizes=1;2;3;4,is_misere=false)")
    net, solved = random_network(game.features, (16,)), {}
    for keep in (False, True):
        source = self_play(game, net=net, td_lambda=0, searched_rows="never", keep_tree=keep)
        labels = np.concatenate([rows["eval"] for rows in source.start()(range(100))])
        solved[keep] = np.mean(np.abs(labels) == 1)
    assert solved[True] > solved[False]


def test_a_game_that_ends_right_after_its_opening_still_gives_a_row():
    """In this nim the side that takes the second of two stones wins."""
    game = OpenSpielGame("nim(pile_sizes=1;1,is_misere=false)")
    for rows in self_play(game, opening_moves=1).start()(range(10)):
        assert rows["eval"].tolist() == [-1]
