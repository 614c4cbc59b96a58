import json
import shutil

import pytest

from plyground.arenas.elo import EloArena
from plyground.engines.azul.engines import AzulRandom
from plyground.errors import UserError
from plyground.runs.folder import Manifest

BG_NET = "plyground.engines.backgammon.engine.BgNet"
JOB = EloArena(candidate=AzulRandom(), baseline=AzulRandom())


def resume(folder, was, now):
    """Carry on with other code, given the settings and inputs of both runs."""
    (folder / "records.jsonl").touch()
    manifest = Manifest("arena", 1, *now, ["new"])
    manifest.continue_from(Manifest("arena", 1, *was, ["old"]), JOB, folder, True)
    return manifest


def test_a_class_that_moved_is_the_same_class(tmp_path):
    old, new = "plyground.arenas.money.MoneyArena", "plyground.arenas.backgammon.money.MoneyArena"
    stored = {"command": "arena", "seed": 1, "inputs": {}, "code": ["old"], "extended": []}
    settings = {"_target_": old, "candidate._target_": BG_NET, "candidate.narrowing": None}
    (tmp_path / "run.json").write_text(json.dumps(stored | {"format": 1, "settings": settings}))
    expected = settings | {"_target_": new, "candidate.narrowing": 2}
    assert Manifest.load(tmp_path).settings == expected


@pytest.mark.parametrize("key", ["candidate.net", "candidate.network"])
def test_another_network_is_refused_even_if_it_came_with_the_code(tmp_path, key):
    with pytest.raises(UserError, match=f"other contents in {key}"):
        resume(tmp_path, *(({}, {key: digest}) for digest in "ab"))


@pytest.mark.parametrize(
    ("key", "value"),
    [("tc", "1+1"), ("candidate_budget.nodes", 5), ("optimizer._target_", "torch.optim.SGD")],
)
def test_a_setting_that_only_one_run_has_must_be_null(tmp_path, key, value):
    assert resume(tmp_path, ({}, {}), ({key: None}, {})).code == ["old", "new"]
    with pytest.raises(UserError, match=f"was run with {key}="):
        resume(tmp_path, ({}, {}), ({key: value}, {}))
    with pytest.raises(UserError, match=f"was run with {key}="):
        resume(tmp_path, ({key: value}, {}), ({}, {}))


def test_an_old_runs_state_comes_from_its_report_and_not_from_file_times(tmp_path, fixtures):
    folder = shutil.copytree(fixtures / "format-1/arena", tmp_path / "arena")
    (folder / "run.json").touch()
    assert Manifest.load(folder).state == "finished"
    stored = json.loads((folder / "run.json").read_text())
    stored["settings"]["pairs"] += 1
    (folder / "run.json").write_text(json.dumps(stored))
    assert Manifest.load(folder).state == "running"
