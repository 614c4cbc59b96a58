"""What the app calls each engine, and which it takes to be the strongest."""

import inspect
from typing import Any, NamedTuple

from ..engines.inference.net_engine import NetEngine
from ..engines.interface import Engine
from ..settings import walk


class Offer(NamedTuple):
    label: str
    about: str


_NETWORK = "Neural network"
_KNOWN = {
    "azul_net": Offer(_NETWORK, "A trained network in a deep search. The strongest here."),
    "azul_classic": Offer("Classic", "The same search with rules of thumb in place of a network."),
    "azul_random": Offer("Random", "Plays any legal move."),
    "bg_net": Offer(_NETWORK, "A trained network that looks ahead as far as its time allows."),
    "bg_expert": Offer("Expert", "The network's search, and short rollouts of close decisions."),
    "bg_rollout": Offer("Rollouts", "Plays each candidate out many times. It needs a lot of time."),
    "gnubg": Offer("GNU Backgammon, no cube", "Its older networks. It cannot play with the cube."),
    "gnubg_cli": Offer("GNU Backgammon", "The installed program, always at its own depth."),
    "sage": Offer("Open Sage", "Another project's networks, always at its own depth."),
    "puretd": Offer("PureTD", "Another project's network in Plyground's search."),
    "connect_four_net": Offer(_NETWORK, "A trained network in a deep search. The strongest here."),
    "openspiel_mcts": Offer(
        "Monte Carlo", "OpenSpiel's tree search, which plays random games out."
    ),
    "bridge_natural": Offer("Natural rules", "The rule-based bidder."),
    "bridge_net": Offer(_NETWORK, "The rules' call, unless a network finds a better one."),
    "epbot": Offer("EPBot", "Another project's bidder."),
    "mcts": Offer("Rollout search", "Knows only the rules, and plays random games out."),
    "random": Offer("Random", "Plays any legal move."),
}
_SEARCHES, _RANDOM = ("openspiel_mcts", "mcts"), ("azul_random", "random")
TRAINED_RANK = 1
OWN_SETTINGS = " (your settings)"
"""Ends the name of the command line's engine, which is offered beside the one with defaults."""


def offer(name: str, engine: Engine[Any]) -> Offer:
    """Any other option of the `engine` group goes by its name and its class's docstring."""
    if name.endswith(OWN_SETTINGS):
        label = offer(name.removesuffix(OWN_SETTINGS), engine).label + OWN_SETTINGS
        return Offer(label, "The engine as the server's command line sets it.")
    about = inspect.cleandoc(type(engine).__doc__ or "").partition("\n")[0]
    if isinstance(engine, NetEngine) or about.startswith(f"{type(engine).__name__}("):
        about = f"The engine {name} of your config."
    return _KNOWN.get(name) or Offer(name.replace("_", " ").capitalize(), about)


def trained(path: str) -> Offer:
    return Offer(path, "A network that you trained.")


def rank(name: str, engine: Engine[Any]) -> int:
    """Lower for the stronger kinds: networks at any depth, tree searches, others, random play."""
    is_shallow = any(e.key in ("depth", "ply") and e.value is not None for e in walk(engine))
    if isinstance(engine, NetEngine) and not is_shallow:
        return TRAINED_RANK - 1
    return TRAINED_RANK + (1 if name in _SEARCHES else 3 if name in _RANDOM else 2)
