import json
from pathlib import Path

import pytest

from plyground.engines.azul.features import SCORED
from plyground.runs.files import exclusive

MATCH = ("arena", "engine@candidate=azul_random", "engine@baseline=azul_random", "out=run")
RECORDS = Path("run/records.jsonl")


def test_a_torn_last_record_is_played_again_on_the_folders_seed(cli):
    whole = cli(*MATCH, "pairs=12").report
    lines = RECORDS.read_bytes().splitlines(keepends=True)
    for tail in (b"", lines[5][:90], lines[5][:-1], b"\0" * 50):
        RECORDS.write_bytes(b"".join(lines[:5]) + tail)
        again = cli(*MATCH, "pairs=12")
        assert "Resuming after 5 pairs" in again.err
        assert (again.report["seed"], again.report["metrics"]) == (whole["seed"], whole["metrics"])


def test_an_altered_record_is_named_and_the_rest_are_kept(cli):
    cli(*MATCH, "pairs=4")
    altered = RECORDS.read_text().replace('"index":1,"seed":', '"index":1,"seed":1')
    RECORDS.write_text(altered)
    again = cli(*MATCH, "pairs=4")
    assert (again.status, RECORDS.read_text()) == (2, altered)
    assert "run/records.jsonl: line 2 is damaged" in again.err


@pytest.mark.parametrize(
    ("change", "reason"),
    [("pairs=3", "pairs=4, not 3"), ("seed=1", "seed=0, not 1"), ("nodes=5", "nodes=null, not 5")],
)
def test_other_settings_are_refused_by_name(cli, change, reason):
    cli(*MATCH, "pairs=4", "seed=0")
    again = cli(*MATCH, "pairs=4", change)
    assert again.status == 2
    assert reason in again.err


def test_another_network_in_the_same_file_is_refused(cli, random_network):
    for seed in range(2):
        Path("net").write_bytes(random_network(SCORED, (8,), seed=seed).to_bytes())
        ran = cli("arena", "candidate.net=net", "pairs=1", "nodes=10", "out=run")
    assert ran.status == 2
    assert "other contents in candidate.net" in ran.err


def test_other_code_is_refused_unless_allowed_and_then_reported(cli):
    cli(*MATCH, "pairs=2")
    manifest = Path("run/run.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"code": ["older"]}))
    assert "was run with code version older" in cli(*MATCH, "pairs=2").err
    assert cli(*MATCH, "pairs=2", "allow_code_change=true").report["code_changed"]
    assert cli(*MATCH, "pairs=2").report["code_changed"]


def test_an_extended_run_equals_a_long_one_and_says_so(cli):
    cli(*MATCH, "pairs=5", "seed=0")
    extended, long = cli(*MATCH, "pairs=9").report, cli(*MATCH, "pairs=9", "seed=0", "out=b").report
    assert extended["metrics"] == long["metrics"]
    assert (extended["extended"], long["extended"]) == (True, False)
    assert "extended (pairs from 5 to 9)" in extended["warnings"][0]


def test_two_runs_cannot_share_a_folder(cli):
    with exclusive(Path("run")):
        assert "another run is using run" in cli(*MATCH).err


def test_a_strangers_files_are_not_replaced(cli):
    Path("run").mkdir()
    Path("run/config.yaml").write_text("mine")
    assert cli(*MATCH).status == 2
    assert Path("run/config.yaml").read_text() == "mine"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named_and_finished_work_stays(cli):
    first = cli(*MATCH, "pairs=3").report
    Path("run/.report.json.partial").symlink_to("/dev/full")
    failed = cli(*MATCH, "pairs=5")
    assert failed.status == 1
    assert "cannot write run/report.json: No space left" in failed.err
    assert json.loads(Path("run/report.json").read_text()) == first
    assert len(RECORDS.read_text().splitlines()) == 5


def test_a_setting_that_only_one_run_has_is_refused(cli):
    cli(*MATCH, "arena=tournament", "pairs=2")
    again = cli(*MATCH, "arena=tournament", "pairs=2", "+engine@engines.new=azul_random")
    assert "was run with engines.new._target_=null" in again.err


def test_shards_that_other_settings_made_are_not_adopted(cli):
    words = ("gendata", "games=2", "nodes=9", "seed=1")
    cli(*words, "out=made")
    assert cli(*words, "out=made", "table=csv").status == 0
    Path("bare").mkdir()
    Path("made/shard-000000.safetensors").rename("bare/shard-000000.safetensors")
    assert (
        "was made with random_moves=0.05, not 1.0" in cli(*words, "random_moves=1", "out=bare").err
    )


def begun_by_other_code(cli, **changes):
    """A run of two pairs whose settings had these values, or did not exist where None."""
    cli(*MATCH, "pairs=2")
    manifest = json.loads(Path("run/run.json").read_text())
    manifest["settings"] |= changes
    for key in [key for key, value in changes.items() if value is None]:
        del manifest["settings"][key]
    Path("run/run.json").write_text(json.dumps(manifest | {"code": ["older"]}))


def test_a_run_of_other_code_keeps_the_defaults_that_it_had(cli):
    begun_by_other_code(cli, max_moves=777)
    for more in (["allow_code_change=true"], []):
        ran = cli(*MATCH, "pairs=2", *more)
        assert ran.report["config"]["max_moves"] == 777
        assert "keeps its own max_moves" in ran.err
    assert "max_moves=777, not 778" in cli(*MATCH, "pairs=2", "max_moves=778").err


def test_a_config_file_cannot_switch_on_what_other_code_lacked(cli):
    begun_by_other_code(cli, tc=None)
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/timed.yaml").write_text("# @package _global_\ntc: 1+1")
    words = ("--config-dir", "mine", "experiment=timed", "allow_code_change=true")
    ran = cli(*MATCH, "pairs=2", *words)
    assert ("keeps its own tc" in ran.err, "tc" in ran.report["config"]) == (True, False)
    assert 'was run with tc=null, not "1+1"' in cli(*MATCH, "pairs=2", "tc=1+1").err
