from pathlib import Path


def test_each_ply_gives_what_the_moves_arena_does(cli):
    shared = ("games=6", "judge_ply=0", "seed=1")
    both = cli("arena", "arena=plies", "plies=[1,0]", "out=run", *shared).report["metrics"]
    for ply in (0, 1):
        engines = ("engine@baseline=gnubg", f"candidate.ply={ply}", f"baseline.ply={ply}")
        alone = cli("arena", "arena=moves", *engines, *shared).report["metrics"]
        for key in ("pr", "pr_baseline", "pr_advantage"):
            assert both[f"{key}_{ply}ply"] == alone[key]
    assert "<svg" in Path("run/chart.svg").read_text()


def test_an_engines_own_ply_is_refused(cli):
    ran = cli("arena", "arena=plies", "candidate.ply=2")
    assert (ran.status, "plies to set" in ran.err) == (2, True)
