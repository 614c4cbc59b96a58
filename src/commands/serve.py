"""`plyground serve`: builds every engine that the config offers, and starts the web app."""

import logging
import re
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf
from pydantic import Field

from ..engines.interface import Engine
from ..engines.search.compiled import CompiledGame, Mcts
from ..errors import SettingError, UserError
from ..runs.console import log
from ..settings import Settings, checked, walk
from ..web.app import run_server
from ..web.catalogue import networks_under
from ..web.opponents import OWN_SETTINGS
from ..web.services import Services
from .composing import with_config
from .objects import instantiate, plain_values

_UNSAFE_NAME = re.compile(r"^\w+\.|filename|\$")


@checked
class ServeSettings(Settings):
    port: Annotated[int, Field(ge=0, le=65_535)]
    runs: Path
    workers: Annotated[int, Field(ge=1, le=64)]
    games: tuple[str, ...]
    game: str | None

    def __post_init__(self) -> None:
        if self.runs.exists() and not self.runs.is_dir():
            raise SettingError("runs", f"={self.runs} is not a folder")


def serve(arguments: list[str]) -> None:
    with_config("serve", arguments, _serve)


def _serve(config: DictConfig, words: list[str]) -> None:
    values = plain_values(config)
    chosen = values.pop("engine", None)
    settings = ServeSettings(**values)
    engines: dict[str, dict[str, Engine[Any]]] = defaultdict(dict)
    if own := chosen and instantiate(chosen, "engine"):
        list(walk(own, load=True, prefix="engine."))  # refuses a bad file
    logging.disable(logging.INFO)  # each engine would announce its back end
    try:
        refusals = _add_options(engines, settings)
        if own:
            name, named = HydraConfig.get().runtime.choices["engine"], engines[own.game.name]
            named[name if named.get(name, own) == own else name + OWN_SETTINGS] = own
        services = Services(engines, settings.runs, settings.workers)
    finally:
        logging.disable(logging.NOTSET)
    for name, refusal in refusals.items():
        log.info(f"Left out {name}: {refusal}")
    run_server(services, settings.port)


def _add_options(
    engines: dict[str, dict[str, Engine[Any]]], settings: ServeSettings
) -> dict[str, UserError]:
    """Add each option of the `engine` group, by game and name. Gives why any do not work."""
    fixed, for_any_game = _read_options()
    built, refusals = _built(fixed)
    for name, engine in built.items():
        if engine not in engines[engine.game.name].values():  # one engine may have two names
            engines[engine.game.name][name] = engine
        if isinstance(engine.game, CompiledGame):  # for hints, until a network is trained
            engines[engine.game.name]["mcts"] = Mcts(plays=engine.game)
    asked = [*settings.games, *([settings.game] if settings.game else [])]
    # A network's header names its game, and must neither import code nor open a file.
    trained = {g for g in networks_under(settings.runs).values() if not _UNSAFE_NAME.search(g)}
    for game in dict.fromkeys([*asked, *sorted(trained - engines.keys())]):
        for config in for_any_game.values():
            config.game = game
        built, errors = _built(for_any_game)
        if game in asked and game not in engines and not built:
            raise UserError(f"no engine plays {game}: {errors['random']}")
        for name, engine in built.items():
            engines[engine.game.name][name] = engine
    return refusals


def _read_options() -> tuple[dict[str, DictConfig], dict[str, DictConfig]]:
    """The config with each option of the group: those for one game, and those that take `game`."""
    fixed: dict[str, DictConfig] = {}
    for_any_game: dict[str, DictConfig] = {}
    for name in GlobalHydra.instance().config_loader().get_group_options("engine"):
        config = hydra.compose("serve", [f"engine={name}"])
        takes_game = "${game}" in OmegaConf.to_yaml(config.engine)
        options = for_any_game if takes_game else fixed
        options[name] = config
    return fixed, for_any_game


def _built(options: dict[str, DictConfig]) -> tuple[dict[str, Engine[Any]], dict[str, UserError]]:
    engines, errors = {}, {}
    for name, config in options.items():
        try:
            engines[name] = instantiate(plain_values(config)["engine"])
        except UserError as error:
            errors[name] = error
    return engines, errors
