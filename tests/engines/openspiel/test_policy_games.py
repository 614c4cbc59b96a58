"""A card game's network plays itself with no search, and learns by its policy's gradient."""

from dataclasses import replace

import numpy as np
import pyspiel
import pytest

from plyground.engines.inference.network import Network
from plyground.engines.interface import Budget
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.openspiel.policy_games import PolicyGames
from plyground.engines.search.tree import TreeNet
from plyground.errors import SettingError

SHORT = OpenSpielGame("oh_hell(num_tricks_fixed=2)")


@pytest.fixture
def network(random_network):
    def make(game):
        value, policy = game.policy_heads
        return random_network(game.features, (16,), value, extra_heads=(policy,))

    return make


@pytest.mark.parametrize("game", [SHORT, OpenSpielGame("leduc_poker")], ids=str)
def test_a_games_rows_depend_on_its_seed_alone(network, game):
    play = PolicyGames(plays=game, net=network(game)).start()
    (alone,), together = play([7]), play([5, 6, 7])
    np.testing.assert_equal(alone, together[2])
    assert alone["legal"][np.arange(len(alone["move"])), alone["move"]].all()


def test_moves_are_drawn_with_the_chances_that_the_network_gives(network):
    net = network(game := OpenSpielGame("kuhn_poker"))
    firsts = PolicyGames(plays=game, net=net).start()(range(3000))
    features, moves, logs = (
        np.array([rows[name][0] for rows in firsts]) for name in ("features", "move", "log_chance")
    )
    logits = net.reference(features)[:, game.seats :]
    bets = 1 / (1 + np.exp(logits[:, 0] - logits[:, 1]))
    assert np.exp(logs) == pytest.approx(np.where(moves, bets, 1 - bets), abs=0.01)
    assert moves.mean() == pytest.approx(bets.mean(), abs=0.03)


def test_a_return_passes_through_the_movers_own_turns(network):
    net = network(SHORT)
    whole, one_step = (
        PolicyGames(plays=SHORT, net=net, td_lambda=decay).start()([3])[0] for decay in (1, 0)
    )
    movers, values = whole["features"][:, -3:].argmax(1), net.reference(whole["features"])[:, :3]
    leads = np.roll(whole["eval"][0], movers[0])
    assert leads.sum() == pytest.approx(0, abs=1e-4)
    assert np.ptp(leads) >= 1
    for row, mover in enumerate(movers):
        end, later = np.roll(leads, -mover), np.flatnonzero(movers[row + 1 :] == mover) + row + 1
        assert whole["eval"][row] == pytest.approx(end, abs=1e-4)
        assert one_step["eval"][row] == pytest.approx([*values[later], end][0], abs=0.02)
    assert whole["advantage"] == pytest.approx(whole["eval"][:, 0] - values[:, 0], abs=0.02)


def test_training_learns_to_call_with_the_king_and_fold_the_jack(cli, tmp_path):
    quick = "data.games=6000", "data.refresh_games=100", "trainer.batch_size=128", "match=null"
    small = "model.hidden=[16]", "model.lr=0.02", "trainer.max_epochs=2", "seed=1", "out=run"
    run = cli("train", "model=openspiel_cards", "game=kuhn_poker", *quick, *small)
    assert run.status == 0, run.err
    net, game = Network.load(tmp_path / "run/net.safetensors"), OpenSpielGame("kuhn_poker")
    facing_a_bet = [game.parse({"history": [1, card, 1]}) for card in (0, 2)]
    outputs = net.reference(np.array([*map(game.features_at, facing_a_bet)]))
    assert outputs[:, 2:].argmax(1).tolist() == [0, 1]
    assert outputs[0, 0] < -0.5 < 0.5 < outputs[1, 0]
    assert net.training["rollouts"] == 0.7


def test_rollouts_overrule_a_policy_that_is_sure_and_wrong(network):
    net = network(game := OpenSpielGame("kuhn_poker"))
    sure_to_fold = net.biases[-1] + np.float32([0, 0, 12, 0])
    engine = TreeNet(plays=game, net=replace(net, biases=(*net.biases[:-1], sure_to_fold)))
    with_the_king = game.parse({"history": [1, 2, 1]})
    answers = (
        replace(engine, rollouts=weight).start().analyze(with_the_king, Budget(nodes=3))
        for weight in (0, 0.7)
    )
    assert [answer.choices[0].move for answer in answers] == ["0", "1"]


def test_rollouts_are_uniform_and_repeat_with_their_seed():
    """In random tic-tac-toe the first player wins 737 of 1,260 games and loses 363."""
    rollouts, start = OpenSpielGame("tic_tac_toe").walk().rollouts, pyspiel.load_game("tic_tac_toe")
    state = start.new_initial_state()
    once, again = ([roll(state)[0] for _ in range(5000)] for roll in (rollouts(1), rollouts(1)))
    assert once == again
    assert np.mean(once) == pytest.approx((737 - 363) / 1260, abs=0.04)
    assert not state.history()


def test_a_game_with_nothing_hidden_is_refused():
    with pytest.raises(SettingError, match="model=openspiel_mlp"):
        PolicyGames(plays=OpenSpielGame("tic_tac_toe"))


def test_cards_are_dealt_with_their_own_probabilities(network):
    """Of six cards in three ranks, the second has the first one's rank one time in five."""
    game = OpenSpielGame("leduc_poker(suit_isomorphism=True)")
    games = PolicyGames(plays=game, net=network(game)).start()(range(2000))
    ranks = np.array([rows["features"][:2, 2:5].argmax(1) for rows in games])
    assert (ranks[:, 0] == ranks[:, 1]).mean() == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize(
    "words",
    [
        ("gendata", "data=openspiel_cards"),
        ("train", "model=openspiel_cards", "+selfplay.generations=2"),
        ("train", "model=openspiel_cards", "+data.dir=rows"),
        ("train", "model=openspiel_mlp", "data=openspiel_cards", "model.features=null"),
    ],
)
def test_its_games_are_never_stored(cli, words):
    run = cli(*words, "game=kuhn_poker")
    assert run.status != 0
    assert "learnt as" in run.err
