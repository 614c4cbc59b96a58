import pytest

from plyground.arenas.elo import EloArena
from plyground.engines.azul.engines import AzulRandom
from plyground.errors import UserError
from plyground.runs.folder import Manifest

JOB = EloArena(candidate=AzulRandom(), baseline=AzulRandom())


def resume(folder, was, now, overrides=()):
    """Carry on with other code, given the settings and inputs of both runs."""
    (folder / "records.jsonl").touch()
    manifest = Manifest("arena", 1, *now, ["new"])
    manifest.continue_from(Manifest("arena", 1, *was, ["old"]), JOB, folder, True, overrides)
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


@pytest.mark.parametrize(
    ("word", "key"), [("tc=1+1", "tc"), ("optimizer=sgd", "optimizer._target_")]
)
def test_a_setting_that_the_older_code_lacked_cannot_be_switched_on(tmp_path, word, key):
    runs = ({}, {}), ({key: "on", "book": None}, {})
    assert resume(tmp_path, *runs, ["book=null"]).code == ["old", "new"]
    with pytest.raises(UserError, match=f"was run with {key}=null"):
        resume(tmp_path, *runs, [word])
