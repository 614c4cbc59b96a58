import pytest

from plyground.arenas.elo import EloArena
from plyground.engines.azul.engines import AzulRandom
from plyground.errors import UserError
from plyground.runs.folder import Manifest

JOB = EloArena(candidate=AzulRandom(), baseline=AzulRandom())


def resume(folder, was, now):
    """Carry on with other code, given the settings and inputs of both runs."""
    (folder / "records.jsonl").touch()
    manifest = Manifest("arena", 1, *now, ["new"])
    manifest.continue_from(Manifest("arena", 1, *was, ["old"]), JOB, folder, True)
    return manifest


def test_a_class_that_moved_is_the_same_class(tmp_path):
    paths = ("plyground.arenas.money.MoneyArena", "plyground.arenas.backgammon.money.MoneyArena")
    manifest = resume(tmp_path, *(({"_target_": path}, {}) for path in paths))
    assert manifest.code == ["old", "new"]


def test_a_new_shipped_network_is_a_warning(tmp_path):
    manifest = resume(tmp_path, *(({}, {"candidate.network": digest}) for digest in "ab"))
    assert "shipped network changed during this run (candidate.network)" in manifest.warnings()[-1]


def test_a_users_other_network_is_refused(tmp_path):
    runs = (({}, {"candidate.net": digest, "candidate.network": digest}) for digest in "ab")
    with pytest.raises(UserError, match=r"other contents in candidate\.net"):
        resume(tmp_path, *runs)


ELO = {"_target_": "plyground.arenas.elo.EloArena"}
TRAIN = {"_target_": "plyground.workflows.choose_training.training"}


@pytest.mark.parametrize(
    ("shared", "key", "off", "on"),
    [
        (ELO, "tc", None, "1+1"),
        (ELO, "sprt.bounds", "normalized", "logistic"),
        (ELO, "candidate_budget.nodes", None, 5),
        (TRAIN, "optimizer._target_", None, "torch.optim.SGD"),
    ],
)
def test_a_setting_that_the_older_code_lacked_must_have_its_default(tmp_path, shared, key, off, on):
    if off:
        assert resume(tmp_path, (shared, {}), (shared | {key: off}, {})).code == ["old", "new"]
    with pytest.raises(UserError, match=f"was run with {key}="):
        resume(tmp_path, (shared, {}), (shared | {key: on}, {}))
    with pytest.raises(UserError, match=f"was run with {key}="):
        resume(tmp_path, (shared | {key: on}, {}), (shared, {}))


def test_a_shipped_config_cannot_switch_on_what_the_older_code_lacked():
    now = ELO | {"tc": "1+1", "sprt": {"bounds": "normalized"}, "pairs": 9, "nodes": 5}
    earlier = Manifest("arena", 1, ELO | {"pairs": 4, "nodes": 7}, {}, ["old"])
    restored = ELO | {"sprt": {"bounds": "normalized"}, "pairs": 9, "nodes": 7}
    assert earlier.restore(now, typed=["pairs"]) == (restored, ["tc", "nodes"])
