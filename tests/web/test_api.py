import json
import shutil
import time

import psutil
import pytest

from plyground.commands.main import main
from plyground.commands.serve import serve
from plyground.engines.azul.game import Azul
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.matches.files import read_match
from plyground.engines.openspiel.game import OpenSpielGame

EMPTY = '{"history": []}'


def test_the_server_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "other.invalid"}, 400),
        ({"Host": "127.0.0.1.other.invalid"}, 400),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_its_own_pages_are_answered(api, headers, status):
    assert api.get("/catalogue", headers=headers).status_code == status


def test_an_upload_has_a_limit_and_must_state_its_size(api):
    path = "/reviews/of-file?name=a.mat"
    assert api.post("/bridge/boards", content=bytes(2 * 2**20 + 1)).status_code == 413
    assert api.post(path, content=bytes(16 * 2**20 + 1)).status_code == 413
    assert api.post(path, content=iter([b"1 point match"])).status_code == 411


def test_a_network_under_the_runs_folder_is_the_first_opponent(api, server, random_network):
    network = random_network(OpenSpielGame("tic_tac_toe").features, [16])
    (server.runs / "trained").mkdir(parents=True)
    (server.runs / "trained/net.safetensors").write_bytes(network.to_bytes())
    games = {game["name"]: game for game in api.get("/catalogue").json()}
    keys = {label: key for key, label, _ in games["tic_tac_toe"]["engines"]}
    assert list(keys) == ["trained/net.safetensors", "Monte Carlo", "Random"]
    engine = keys["trained/net.safetensors"]
    game = api.ask("/games", game="tic_tac_toe", engine=engine, seat=1, strength="beginner")
    assert len(api.ask(f"/games/{game['key']}/reply")["turns"]) == 1
    assert "no engine" in api.refusal("/games", game="azul", engine=engine)
    assert api.ask("/games", game="tic_tac_toe")["players"] == [None, engine]
    shutil.rmtree(server.runs / "trained")


def test_nothing_outside_the_runs_folder_is_read(api, server, random_network, fixtures):
    outside = server.home / "outside"
    outside.mkdir()
    network = random_network(Azul().feature_sets()[0], [16, 16])
    (outside / "net.safetensors").write_bytes(network.to_bytes())
    (outside / "report.html").write_text("private")
    shutil.copy(fixtures / "web/game-1.json", outside / "game.json")
    for folder in ("linked", "web/games"):
        (server.runs / folder).mkdir(parents=True, exist_ok=True)
    manifest = {"command": "arena", "seed": 1, "settings": {}, "inputs": {}, "code": ["1"]}
    (server.runs / "linked/run.json").write_text(json.dumps({"format": 1} | manifest))
    for name in ("net.safetensors", "report.html"):
        (server.runs / "linked" / name).symlink_to(outside / name)
    (server.runs / "web/games/linked.json").symlink_to(outside / "game.json")

    assert "linked" not in api.get("/catalogue").text
    assert api.get("/games/linked").status_code == 404
    (run,) = [run for run in api.get("/runs").json()["runs"] if run["folder"] == "linked"]
    assert api.get(f"/runs/{run['key']}/report").status_code == 404
    for engine in (str(outside / "net.safetensors"), "plyground.engines.external.External"):
        assert "no engine" in api.refusal("/games", game="azul", engine=engine)


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("/games", {"game": "chess"}, "no game called chess"),
        ("/games", {"game": "azul", "strength": "huge"}, "strength"),
        ("/games", {"game": "azul", "variant": "match-3"}, "no variant"),
        ("/games", {"game": "tic_tac_toe", "position": '{"history":[0,3,1,4,2]}'}, "is over"),
        ("/position?game=azul", {"position": "{"}, "not valid JSON"),
        ("/position?game=azul", {"position": "{}"}, "round"),
        ("/position?game=backgammon", {"position": "\ud800"}, ""),
        ("/board?game=hex", {"position": EMPTY, "marks": ["999"]}, "999"),
        (
            "/board?game=backgammon",
            {"position": "4HPwATDgc/ABMA 31", "clicks": ["x"], "playable": True},
            "no legal",
        ),
        ("/reviews/of-file?name=a.json", {"game": "azul"}, "not a saved game"),
        ("/games", {"game": "azul", "seat": 2}, "2 seats"),
        ("/games", {"game": "azul", "players": [None] * 5}, "2 to 4 players"),
        ("/games", {"game": "azul", "players": [None, "bg_net", None]}, "no engine bg_net"),
        ("/games", {"game": "backgammon", "players": [None, None]}, "for one person"),
        ("/editor?game=azul", {"position": "", "draft": {"round": 1}}, "toMove"),
    ],
)
def test_wrong_input_gets_a_message(api, path, body, message):
    response = api.post(
        path, content=json.dumps(body), headers={"Content-Type": "application/json"}
    )
    assert response.status_code == 400
    assert message in response.json()["error"]


def test_an_illegal_stale_or_untimely_move_changes_nothing(api):
    game = api.ask("/games", game="tic_tac_toe")
    path = f"/games/{game['key']}/move"
    assert "legal" in api.refusal(path, seen=game["changes"], move="9")
    moved = api.ask(path, seen=game["changes"], move="4")
    assert "another window" in api.refusal(path, seen=game["changes"], move="5")
    assert "turn" in api.refusal(path, seen=moved["changes"], move="5")
    assert api.get(f"/games/{game['key']}").json() == moved


def test_undo_keeps_the_dice(api):
    game = api.ask("/games", game="backgammon", seed=3, position="4HPwATDgc/ABMA 31")
    path, rolls, first = f"/games/{game['key']}", set(), game
    for move in ("8/5 6/5", "24/20"):
        moved = api.ask(f"{path}/move", seen=game["changes"], move=move)
        rolls.add(BACKGAMMON.parse(moved["position"]).dice)
        assert moved["to_move"] == 1 - game["seat"]
        game = api.ask(f"{path}/undo", seen=moved["changes"])
        assert game == first | {"changes": game["changes"]}
    assert len(rolls) == 1 and None not in rolls


def test_a_backgammon_network_without_chances_can_play_with_the_cube(api, server, random_network):
    network = random_network(BACKGAMMON.feature_sets()[0], [16, 16])
    server.runs.mkdir(exist_ok=True)
    (server.runs / "scalar.safetensors").write_bytes(network.to_bytes())
    games = {game["name"]: game for game in api.get("/catalogue").json()}
    keys = {label: key for key, label, _ in games["backgammon"]["engines"]}
    start = {"game": "backgammon", "position": "4HPwATDgc/ABMA:cAkKAAAAAAAA"}
    game = api.ask("/games", engine=keys["scalar.safetensors"], strength="beginner", **start)
    api.ask(f"/games/{game['key']}/move", seen=game["changes"], move="8/4 6/4")
    assert api.ask(f"/games/{game['key']}/reply")["turns"][-1]["move"] == "roll"
    if "gnubg" in keys.values():
        assert "no cube" in api.refusal("/games", engine="gnubg", **start)


def test_a_folder_whose_name_is_not_unicode_is_listed(api, server):
    (folder := server.runs / "caf\udce9").mkdir(parents=True)
    manifest = {"command": "train", "seed": 1, "settings": {}, "inputs": {}, "code": ["1"]}
    (folder / "run.json").write_text(json.dumps({"format": 1} | manifest))
    assert folder.name in [run["folder"] for run in api.get("/runs").json()["runs"]]
    shutil.rmtree(folder)


def test_a_long_search_freezes_nothing_and_ends_with_its_request(api, server):
    def workers_cpu():
        workers = psutil.Process(server.process.pid).children()
        return sum(sum(worker.cpu_times()[:2]) for worker in workers)

    request = {"position": EMPTY, "deepen": True}
    with api.stream("POST", "/analysis?game=hex", json=request) as search:
        lines = search.iter_lines()
        next(line for line in lines if "choices" in line)
        assert api.ask("/analysis?game=tic_tac_toe", position=EMPTY)["choices"]
    # The search had 10 CPU seconds to go. The next one gets the same worker, or its successor.
    before = workers_cpu()
    assert api.ask("/analysis?game=hex", position=EMPTY)["choices"]
    time.sleep(1)
    resting = workers_cpu()
    time.sleep(1)
    assert workers_cpu() - resting < 0.05
    assert resting - before < 5


def test_stored_games_and_reviews_of_format_1_open(api, server, fixtures):
    for kind in ("game", "review"):
        (folder := server.runs / f"web/{kind}s").mkdir(parents=True, exist_ok=True)
        shutil.copy(fixtures / f"web/{kind}-1.json", folder / "old.json")
    (server.runs / "web/games/torn.json").write_text('{"format": 1, "ga')
    game, review = api.get("/games/old").json(), api.get("/reviews/old").json()
    assert [turn["move"] for turn in game["turns"]] == [j["move"] for j in review["judgements"]]
    assert any("torn.json is damaged" in text for text in api.get("/games").json()["problems"])

    content = (fixtures / "web/game-1.json").read_bytes()
    lines = api.post("/reviews/of-file?name=game.JSON", content=content).text.splitlines()
    again = api.get(f"/reviews/{json.loads(lines[-1])['key']}").json()
    assert again["totals"] == review["totals"]
    assert [(j["grade"], j["loss"]) for j in again["judgements"]] == [("blunder", 2), ("best", 0)]
    stored = json.loads((fixtures / "web/review-1.json").read_text())["judgements"]
    for old, new in zip(stored, review["judgements"], strict=True):
        for one in (old, new, *old["choices"], *new["choices"]):
            del one["label"]  # is made afresh from the move
        assert {key: new[key] for key in old} == old


def test_a_game_of_format_2_opens_and_its_resignation_is_in_its_match_file(api, server, fixtures):
    (server.runs / "web/games").mkdir(parents=True, exist_ok=True)
    shutil.copy(fixtures / "web/game-2.json", server.runs / "web/games/resigned.json")
    game = api.get("/games/resigned").json()
    assert (game["score"], game["has_next_game"]) == ([1, 0], True)
    (played,) = read_match(api.get("/games/resigned/file").content).games
    assert (played.winner, played.points) == (0, 1)
    assert api.ask("/games/resigned/undo", seen=game["changes"])["score"] == [0, 0]


def test_a_game_of_format_3_opens_and_each_engine_moves_for_its_own_seat(api, server, fixtures):
    (server.runs / "web/games").mkdir(parents=True, exist_ok=True)
    shutil.copy(fixtures / "web/game-3.json", server.runs / "web/games/mixed.json")
    assert "not that player's turn" in api.refusal("/games/mixed/move", seen=0, move="C red->floor")
    game = api.ask("/games/mixed/reply")
    assert ([turn["seat"] for turn in game["turns"]], game["to_move"]) == ([2], 0)
    assert api.ask("/games/mixed/reply") == game  # a person's turn
    assert "no move to take back" in api.refusal("/games/mixed/undo", seen=0)


def test_the_browser_is_sent_only_what_its_seat_may_see(api, server):
    """Two games that differ only in the others' cards and in a secret bid must look the same."""
    sent = []
    for other, bid in ((0, 1), (8, 2)):
        position = json.dumps({"cards": [other, 4, other], "bids": [bid]})
        key = api.ask("/games", game="secret_bids", position=position)["key"]
        game = api.ask(f"/games/{key}/move", seen=0, move="1")
        boards = [api.ask(f"/games/{key}/board{query}") for query in ("", "?after=0")]
        sent.append([game | {"key": None, "time": None}, boards])
        assert "hidden" in api.get(f"/games/{key}/file").json()["error"]
        assert "hidden" in api.refusal(f"/reviews/of-game/{key}")
    assert sent[0] == sent[1]


@pytest.mark.parametrize(("kind", "count"), [("game", 40), ("review", 1)])
def test_damaged_files_are_named_and_all_the_others_listed(api, server, fixtures, kind, count):
    whole = (fixtures / f"web/{kind}-1.json").read_text()
    damaged = {
        "empty": "",
        "list": "[]",
        "nested": "[" * 100_000,
        "surrogate": whole.replace("You", "\\ud800"),
        "newer": whole.replace('"format":1', '"format":99'),
        "names": whole.replace('["You",', "["),
        "seat": whole.replace('"seat":0', '"seat":2'),
        "value": whole.replace('"loss":2.0', '"loss":NaN').replace("4,8,5]", "4,8,8]"),
    }
    (folder := server.runs / f"web/{kind}s").mkdir(parents=True, exist_ok=True)
    files = damaged | {f"whole-{number}": whole.replace("You", "Di") for number in range(count)}
    for name, text in files.items():
        (folder / f"{name}.json").write_text(text)
    listed = api.get(f"/{kind}s").json()
    for name in files:
        (folder / f"{name}.json").unlink()
    assert {item["key"] for item in listed["items"]} & set(files) == set(files) - set(damaged)
    assert all(any(f"/{name}.json" in text for text in listed["problems"]) for name in damaged)


@pytest.mark.parametrize("report", ['{"format": 1}', '{"format": 1, "metrics": {"elo": 3}}', "["])
def test_a_run_with_a_thin_report_has_a_page(api, server, fixtures, report):
    folder = shutil.copytree(fixtures / "format-1/arena", server.runs / "thin")
    (folder / "report.json").write_text(report)
    (folder / "report.html").write_text("")
    (row,) = [row for row in api.get("/runs").json()["runs"] if row["folder"] == "thin"]
    run = api.get(f"/runs/{row['key']}").json()
    shutil.rmtree(folder)
    assert run["state"] == "finished" and run["settings"]["pairs"]
    assert ("report.json is damaged" in run.get("problem", "")) == (report != '{"format": 1}')


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("port=70000", "port must be at most"),
        ("prot=1", "did you mean port?"),
        ("game=otello", "othello"),
    ],
)
@pytest.mark.usefixtures("cli")  # for its empty folder, and to put the logging back
def test_wrong_settings_are_refused(monkeypatch, capsys, word, message):
    monkeypatch.setattr("sys.argv", ["plyground", "serve", word, "games=[]"])
    with pytest.raises(SystemExit, match="2"):
        main()
    assert message in capsys.readouterr().err


def test_a_shallow_engine_of_ones_own_is_offered_but_gives_no_hints(monkeypatch, tmp_path):
    served = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("plyground.commands.serve.run_server", lambda *given: served.extend(given))
    serve(["games=[]", "engine=azul_net", "engine.depth=1"])
    catalogue = served[0].catalogue
    assert catalogue.entry("azul").engine.depth is None
    assert catalogue.entry("azul", "azul_net (your settings)").engine.depth == 1


def test_a_game_of_three_is_reviewed_for_each_seat(api):
    players = ["azul_random", "azul_random", None]
    key = api.ask("/games", game="azul", players=players, seed=1)["key"]
    for _ in range(2):
        api.ask(f"/games/{key}/reply")
    api.ask(f"/reviews/of-game/{key}")
    (listed,) = (one for one in api.get("/reviews").json()["items"] if len(one["names"]) == 3)
    review = api.get(f"/reviews/{listed['key']}").json()
    assert ([one["seat"] for one in review["judgements"]], len(review["totals"])) == ([0, 1], 3)
    assert all(one["loss"] > 0 for one in review["judgements"])
    api.delete(f"/reviews/{listed['key']}")
