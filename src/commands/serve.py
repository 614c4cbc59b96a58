"""`plyground serve`: builds every engine that the config offers, and starts the web app."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf
from pydantic import Field

from ..engines.interface import Engine
from ..errors import SettingError, UserError
from ..runs.console import log
from ..settings import Settings, checked
from ..web.app import run_server
from ..web.catalogue import networks_under
from ..web.services import Services
from .composing import with_config
from .objects import instantiate, plain_values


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
    built = list(_engine_options(settings))
    if chosen:
        built.append((HydraConfig.get().runtime.choices["engine"], instantiate(chosen, "engine")))
    engines: dict[str, dict[str, Engine[Any]]] = {}
    others = {}
    for name, engine in built:
        if isinstance(engine, Engine) and engine.game.name != "bridge":
            engines.setdefault(engine.game.name, {})[name] = engine
        else:
            others[name] = engine
    run_server(Services(engines, others, settings.runs, settings.workers), settings.port)


def _engine_options(settings: ServeSettings) -> Iterator[tuple[str, object]]:
    """Each option of the `engine` group that works as it stands, for each game that it can play."""
    asked = [*settings.games, *([settings.game] if settings.game else [])]
    # A network's header names its game, and must not make OpenSpiel open a file.
    trained = [game for game in networks_under(settings.runs).values() if "filename" not in game]
    fixed, for_any_game = _read_options()
    logging.disable(logging.INFO)  # each engine would announce its back end
    try:
        own_games, refusals = set(), {}
        for name, config in fixed.items():
            try:
                engine = instantiate(plain_values(config)["engine"])
            except UserError as error:
                refusals[name] = error
                continue
            if isinstance(engine, Engine):
                own_games.add(engine.game.name)
            yield name, engine
        for game in dict.fromkeys([*asked, *sorted(set(trained) - own_games)]):
            engines, errors = _for_game(for_any_game, game)
            if game in asked and game not in own_games and not engines:
                raise UserError(f"no engine plays {game}: {errors[-1]}")
            yield from engines.items()
    finally:
        logging.disable(logging.NOTSET)
    for name, refusal in refusals.items():
        log.info(f"Left out {name}: {refusal}")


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


def _for_game(
    options: dict[str, DictConfig], game: str
) -> tuple[dict[str, object], list[UserError]]:
    engines, errors = {}, []
    for name, config in options.items():
        config.game = game.replace("$", "")  # a network's header must not bring an interpolation
        try:
            engines[name] = instantiate(plain_values(config)["engine"])
        except UserError as error:
            errors.append(error)
    return engines, errors
