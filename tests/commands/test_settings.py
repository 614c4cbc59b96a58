import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hydra import compose, initialize_config_module

from plyground.commands.objects import job_of, options_of, settings_of
from plyground.commands.overrides import prepare
from plyground.engines.backgammon.features import HANDMADE
from plyground.engines.inference.net_engine import SHIPPED

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("arena pars=3", "there is no setting pars; did you mean pairs?"),
        ("arena +pars=3", "there is no setting pars; did you mean pairs?"),
        ("arena arena=doubles +judge_plyy=2", "did you mean judge_ply?"),
        ("arena arena=doubles judge_ply=two", "judge_ply=two is not a whole number"),
        ("arena pairs=true", "pairs=true is not a whole number"),
        ("arena pairs=0", "pairs must be"),
        ("arena time_ms=nan", "time_ms=nan is not a number"),
        ("arena arena=eol", "there is no arena called eol; did you mean elo?"),
        ("arena engine@candidate=azul_nte", "did you mean azul_net?"),
        ("arena engine=azul_net", "engine@baseline, engine@candidate?"),
        ("arena +baseline.weights.tokn=1", "did you mean baseline.weights.token?"),
        ("arena sprt.bounds=logistc", "did you mean logistic?"),
        ("arena sprt.elo1=5", "give both elo0 and elo1"),
        ("arena candidate.net=gone.safetensors", "gone.safetensors: no such network file"),
        (
            "arena engine@candidate=bg_net",
            "plays backgammon, but the baseline azul_classic plays azul",
        ),
        ("arena engine@baseline=external", "baseline.command must be set"),
        ("arena seed=-1", "seed must be at least 0"),
        ("arena nodes=5,6", "-m"),
        ("arena nodes=5,six workers=1 logger=csv -m", "nodes=six is not a whole number"),
        ("arena pairs", "pairs"),
        ("train model.features=scord", "did you mean scored?"),
        ("train value_mix=1", "did you mean model.value_mix?"),
        ("train model.value_mix=2", "model.value_mix must be"),
        (
            "train model=openspiel_mlp game=tic_tac_toe model.value_mix=0.5",
            "the data has no margin",
        ),
        ("train model.hidden=[]", "model.hidden must list"),
        ("train data=backgammon_distill", "the data holds backgammon"),
        ("train engine@match.candidate=azul_classic", "match.candidate must be an engine that"),
        ("gendata gams=5", "did you mean data.games?"),
        ("gendata data=table", "data"),
        ("analyze position=gone.json", "gone.json: no such file"),
        ("tune parameters=[weights.tokn]", "did you mean weights.token?"),
        ("arena candidate=azul_random", "did you mean engine@candidate=azul_random?"),
        ("train trainer.accelerator=cuda trainer.devices=16", "trainer.devices=16 needs CUDA GPUs"),
        ("gendata engine@data.engine=azul_random", "data.engine must value positions"),
        ("tune steps.weights.token=3", "a + before a key adds it"),
        ("train scheduler=constant model.final_lr_ratio=0.5", "model.final_lr_ratio would do"),
        ("train optimizer=sgd optimizer.lr=0.1 model.lr=0.2", "model.lr would do nothing"),
        ("train model=backgammon_value model.optimizer=adamw optimizer=sgd", "would do nothing"),
        ("trian", "did you mean train?"),
    ],
)
def test_a_wrong_setting_exits_2_with_one_line_before_any_work(cli, words, message):
    ran = cli(*words.split())
    errors = ran.err.splitlines()
    assert (ran.status, len(errors), ran.out) == (2, 1, "")
    assert message in errors[0]
    assert not list(Path().glob("outputs/*/"))


def test_a_folders_name_may_be_any_text(cli):
    name = "my résultats (1), 'a=b'"
    assert cli("analyze", "engine=azul_random", f"out={name}").status == 0
    assert Path(name, "report.html").exists()


def test_a_commands_arguments_stay_as_typed():
    command = f"baseline.command=['{sys.executable}', engine=x,007,true,'a, b',--é=-]"
    arena = composed("arena", "engine@baseline=external", command)
    assert arena.baseline.command[1:] == ("engine=x", "007", "true", "a, b", "--é=-")


def composed(command, *words):
    with initialize_config_module("plyground.conf", version_base="1.3"):
        config = compose(command, [prepare(command, word) for word in words])
    settings = settings_of(command, config)
    options_of(settings)
    return job_of(settings)


def test_a_time_budget_drops_the_default_nodes():
    assert composed("train").match.nodes == 20_000
    assert composed("train", "match.time_ms=40").match.nodes is None
    assert composed("tune", "time_ms=40").nodes is None


def options(group):
    return sorted(path.stem for path in (ROOT / "conf" / group).glob("*.yaml"))


NEEDS = {
    "openspiel": ["game=tic_tac_toe"],
    "openspiel_cards": ["game=kuhn_poker"],
    **{name: ["game=connect_four"] for name in ("own", "mcts", "random")},
    "external": [f"engine.command=['{sys.executable}']", "engine.plays=azul"],
    "dask": ["executor.address=unused"],
}
NEED_A_FILE = ("table", "epbot", "openspiel_net", "own_net", "puretd", "backgammon_puretd")
OPTIONS = [
    (command, group, name)
    for command, groups in {
        "train": ["model", "trainer", "logger", "executor"],
        "arena": ["arena"],
        "gendata": ["data"],
        "analyze": ["engine"],
    }.items()
    for group in groups
    for name in options(group)
    if name not in NEED_A_FILE
]


@pytest.mark.parametrize(("command", "group", "name"), OPTIONS)
def test_every_option_builds(command, group, name):
    needs = NEEDS.get(name) or NEEDS.get(name.split("_")[0], [])
    more = needs + ["position=-"] * (command == "analyze")
    assert callable(composed(command, f"{group}={name}", *more).run)


@pytest.mark.parametrize("name", options("experiment"))
def test_every_recipe_builds(name, tmp_path, monkeypatch, random_network):
    monkeypatch.chdir(tmp_path)
    large = Path("outputs/backgammon_large/net.safetensors")
    large.parent.mkdir(parents=True)
    large.write_bytes(random_network(HANDMADE, (512, 256, 128), head="outcomes").to_bytes())
    for shards in ("backgammon_labels", "backgammon_large_backups", "backgammon_seed"):
        Path("data", shards).mkdir(parents=True)
    picker = SHIPPED / "backgammon_picker.safetensors"
    policy = f"'{SHIPPED}/bridge.safetensors'"
    given = {
        "backgammon_hard": [f"model.init={large}"],
        "backgammon_hard_picker": [f"model.init='{picker}'", f"data.net={large}", "data.dir=new"],
        "backgammon_merged": [f"model.init={large}", f"data.net={large}", "data.dir=new"],
        "backgammon_long": [f"model.init={large}"],
        "bridge_selfplay": [f"model.init={policy}", "model.hidden=[256,64,32]"],
        "bridge_large": [f"data.net={policy}", f"model.init={policy}"],
    }
    command = "tune" if name.endswith("spsa") else "train"
    assert callable(composed(command, f"experiment={name}", *given.get(name, [])).run)


@pytest.mark.parametrize("name", ["backgammon_hard", "backgammon_long", "bridge_selfplay"])
def test_a_recipe_that_tunes_a_network_is_refused_without_one(cli, name):
    done = cli("train", f"experiment={name}")
    assert (done.status, done.err.strip()) == (2, "error: model.init must be set")


def test_no_recipe_has_a_missing_value_that_a_default_would_fill():
    assert [p.name for p in (ROOT / "conf/experiment").iterdir() if "???" in p.read_text()] == []


@pytest.mark.parametrize("command", ["train", "arena", "gendata", "analyze", "tune"])
def test_the_examples_in_the_help_are_valid(cli, command):
    shown = cli(command, "--help")
    examples = re.findall(rf"python {command}\.py (.*)", shown.out)
    assert shown.status == 0
    assert len(examples) >= 2
    Path("examples").symlink_to(ROOT / "examples")
    Path("my_matches").mkdir()
    Path("my_matches/one.mat").write_text(
        " 1 point match\n\n Game 1\n My Name : 0                    Bob : 0\n"
        "  1) 31: 8/5 6/5                 42: 8/4 6/4\n      Wins 1 point\n"
    )
    for example in examples:
        assert callable(composed(command, *shlex.split(example, comments=True)).run)


@pytest.mark.parametrize(
    "words",
    [
        "arena pairs=1 nodes=10",
        "gendata games=1 nodes=10",
        "train trainer=scratch data.games=2 data.nodes=10 match.pairs=1 match.nodes=10",
    ],
)
def test_neither_torch_nor_lightning_is_loaded_without_need(tmp_path, words):
    program = (
        "import sys; from plyground.commands.main import main; main();"
        "assert not {'torch', 'lightning', 'triton'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", program, *words.split(), "workers=1", "logger=csv"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
