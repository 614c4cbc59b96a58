import json
from pathlib import Path

import psutil

from plyground.arenas.elo import SCORER
from plyground.engines.azul.features import SCORED

MATCH = ("arena", "engine@candidate=azul_random", "engine@baseline=azul_random", "pairs=3")
LEDGER = Path("outputs/ledger.jsonl")


def entries():
    return [json.loads(line) for line in LEDGER.read_text().splitlines()]


def test_a_run_is_entered_and_listed(cli):
    report = cli(*MATCH, "seed=77").report
    (entry,) = entries()
    assert (entry["seed"], entry["code"]) == (77, report["versions"]["code"])
    assert (entry["metrics"], entry["verdict"]) == (report["metrics"], report["verdict"])
    assert "azul_random against azul_random" in cli("ledger").out


def test_scorer_versions_are_kept_apart(cli):
    cli(*MATCH)
    LEDGER.write_text(LEDGER.read_text().replace(SCORER, "pentanomial/0") + '{"format": 1, "ti')
    cli(*MATCH)
    listed = cli("ledger")
    assert "do not compare with those of scorer version pentanomial/0" in listed.out
    assert listed.out.count("Scorer ") == 2
    assert "line 2 is not a ledger entry" in listed.err


def test_another_file_is_not_appended_to(cli):
    Path("notes.txt").write_text("mine\n")
    assert "notes.txt is not a ledger" in cli(*MATCH, "ledger=notes.txt").err
    assert Path("notes.txt").read_text() == "mine\n"


def test_a_reused_seed_warns_only_for_another_comparison(cli):
    first, again = cli(*MATCH, "seed=5"), cli(*MATCH, "seed=5")
    assert first.out == again.out
    assert "already used" not in again.err
    assert "seed 5 was already used" in cli(*MATCH, "seed=5", "nodes=9").report["warnings"][0]


def test_a_reused_seed_warns_for_a_new_network_in_the_same_file(cli, random_network):
    for seed in range(2):
        Path("net").write_bytes(random_network(SCORED, (8,), seed=seed).to_bytes())
        ran = cli("arena", "candidate.net=net", "pairs=1", "nodes=9", "seed=7")
        assert ("already used" in ran.err) == bool(seed)


def test_a_sweep_shares_one_fresh_seed_without_a_warning(cli):
    swept = cli(*MATCH, "nodes=1,2,3", "out=sweep", "workers=1", "logger=csv", "-m")
    cli(*MATCH)
    *arms, other = (entry["seed"] for entry in entries())
    assert arms == [arms[0]] * 3
    assert other != arms[0]
    assert "already used" not in swept.err
    assert json.loads(Path("sweep/2/report.json").read_text())["config"]["nodes"] == 3


def test_a_timed_match_warns_on_a_busy_machine(cli, monkeypatch):
    for percent, warns in ((0, False), (100, True)):
        monkeypatch.setattr(psutil, "cpu_percent", lambda interval, percent=percent: percent)
        assert ("already busy" in cli(*MATCH, "time_ms=5").out) == warns


def test_a_seed_is_not_used_up_by_another_game(cli):
    cli(*MATCH, "seed=5")
    engines = ("engine@candidate=openspiel_mcts", "engine@baseline=openspiel_mcts")
    ran = cli("arena", *engines, "game=tic_tac_toe", "pairs=1", "nodes=2", "seed=5")
    assert (ran.status, "already used" in ran.err) == (0, False)


def test_a_ledger_that_cannot_be_written_is_refused_before_the_match(cli):
    Path("file").touch()  # not even root can write below it
    ran = cli(*MATCH, "ledger=file/ledger.jsonl", "out=run")
    assert (ran.status, "cannot write the ledger file/ledger.jsonl" in ran.err) == (2, True)
    assert not Path("run").exists()
