"""Every name, argument, `_target_` path and config key of the first release still exists."""

import inspect
import json
from pathlib import Path

import pytest
from hydra import compose, initialize_config_module
from hydra.utils import get_object
from omegaconf import OmegaConf

from plyground.engines.interface import Analysis, Choice
from plyground.moved import MOVED
from plyground.runs.folder import flatten

RELEASED = json.loads((Path(__file__).parent / "fixtures/format-1/interface.json").read_text())


@pytest.mark.parametrize("path", RELEASED["parameters"])
def test_a_name_takes_its_released_arguments(path):
    target, released = get_object(path), RELEASED["parameters"][path].split()
    found = inspect.signature(target).parameters if released else {}
    assert callable(target)
    assert set(released) <= set(found)
    positional = [name for name, p in found.items() if p.kind is p.POSITIONAL_OR_KEYWORD]
    assert positional[: len(released)] == released[: len(positional)]


@pytest.mark.parametrize("words", RELEASED["keys"])
def test_a_config_has_its_released_keys(words):
    command, choice = words.split()
    with initialize_config_module("plyground.conf", version_base="1.3"):
        keys = flatten(OmegaConf.to_container(compose(command, [choice])))
    assert set(RELEASED["keys"][words].split()) <= set(keys)


@pytest.mark.parametrize("old", MOVED)
def test_an_old_path_is_the_same_module(old):
    assert __import__(old, fromlist=["_"]).__name__ == MOVED[old]


def test_answers_unpack_as_they_did():
    choice = Choice("a", 1.0, chances={"win": 1.0}, standard_error=0.5)
    choices, nodes, depth = Analysis([choice], 3, details={"value": 1})
    assert (choices, nodes, depth) == ([("a", 1.0, (), None)], 3, None)
    assert choice._replace(value=2.0).ci95 == pytest.approx((1.02, 2.98), abs=1e-3)
