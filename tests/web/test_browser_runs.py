import json
import os
import re
import shutil
import subprocess
import sys

from playwright.sync_api import expect

from plyground.errors import RunError
from plyground.runs.result import ELO_CAP

MCTS_MATCH = [
    "arena=elo",
    "game=tic_tac_toe",
    "engine@candidate=openspiel_mcts",
    "engine@baseline=openspiel_mcts",
    "seed=1",
]


def arena(cli, server, name, *words):
    places = [f"out='{server.runs / name}'", f"ledger={server.runs / 'ledger.jsonl'}"]
    return cli("arena", *MCTS_MATCH, *places, *words)


def test_the_ledger_is_sorted_filtered_and_compared(page, server, cli):
    lengths = {"<b>few": 4, "many": 12, "some": 8}
    reports = [
        arena(cli, server, name, f"pairs={n}", "nodes=5").report for name, n in lengths.items()
    ]

    page.goto("/runs")
    page.fill("#filter", "finished NODES=5")
    page.get_by_role("button", name="n", exact=True).click()
    expect(page.locator("td.n")).to_have_text(["4", "8", "12"])
    page.keyboard.press("Enter")
    expect(page.locator("td.n")).to_have_text(["12", "8", "4"])
    for box in page.get_by_role("checkbox").all():
        box.check()
    page.fill("#filter", "<b>")
    expect(page.locator("td.n")).to_have_text(["4"])

    page.click("#compare")
    expect(page.locator("#differences td")).to_have_text(["pairs", "12", "8", "4"])
    chart = page.locator(".chart", has_text="score by pairs")
    chart.locator("svg").tap(position={"x": 270, "y": 60})
    expect(chart.locator(".hover")).to_have_text(re.compile(r"1[12]: [\d.]+ – –"))
    page.locator("#differences").get_by_text("<b>few").click()
    expect(page.frame_locator("#report-frame").locator("h1")).to_have_text(reports[0]["title"])


def test_a_running_job_updates_live(page, server):
    words = [
        *MCTS_MATCH,
        "pairs=1000000",
        "sprt.elo0=0",
        "sprt.elo1=0.1",
        "nodes=20",
        "workers=1",
        "logger=csv",
        "out=outputs/live",
    ]
    command = [sys.executable, "-m", "plyground", "arena", *words]
    with subprocess.Popen(command, cwd=server.home) as job:
        try:
            page.goto("/runs")
            expect(page.locator("#running")).to_contain_text(
                re.compile(r"candidate.*mcts.*wins, draws, losses.*elo.*-2.94.*LLR.*of at most")
            )
            page.locator("#running a").click()
            expect(page.locator("#state .badge")).to_have_text("running")
            curve = page.get_by_role("img", name="elo by pairs", exact=True).locator("polyline")
            expect(curve).not_to_have_attribute("points", curve.get_attribute("points"))
        finally:
            job.kill()
    expect(page.locator("#state .badge")).to_have_text("stopped")
    expect(page.locator("#resume")).to_contain_text("out=outputs/live")


def test_a_row_opens_only_its_own_run_whatever_the_times_of_its_files(page, server, cli):
    for pairs in (3, 5):
        arena(cli, server, "extended", f"pairs={pairs}", "nodes=6")
    os.utime(server.runs / "extended/report.json", (0, 0))
    os.utime(server.runs / "extended/report.html", (0, 0))
    page.goto("/runs")
    page.fill("#filter", "extended")
    expect(page.locator("tr:has(a) td.n")).to_have_text(["5"])
    expect(page.locator("tr:has-text('since replaced') td.n")).to_have_text(["3"])
    page.locator("#runs a").click()
    expect(page.locator("#state .badge")).to_have_text("finished")


def test_an_old_run_is_known_by_its_figures_and_a_capped_elo_is_no_number(page, server, fixtures):
    folder = shutil.copytree(fixtures / "format-1/arena", server.runs / "released")
    os.utime(folder / "report.json", (0, 0))
    entry = json.loads((fixtures / "format-1/ledger.jsonl").read_text()) | {"folder": str(folder)}
    capped = entry | {"metrics": {"elo": {"value": ELO_CAP, "ci95": None, "n": 77}}}
    with (server.runs / "ledger.jsonl").open("a") as ledger:
        ledger.write(f"{json.dumps(entry)}\n{json.dumps(capped)}\n")
    page.goto("/runs")
    page.fill("#filter", "finished released")
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(page.locator("tbody tr:not(:has(a)) td.value")).to_have_text("> 1,200")


def test_a_sweep_is_one_row_with_its_table(page, server, cli):
    arena(cli, server, "swept", "-m", "pairs=2", "nodes=7,8,9")
    page.goto("/runs")
    expect(page.locator(".sweep")).to_contain_text("Sweep of arena over nodes")
    expect(page.locator(".sweep a")).to_have_text(["7", "8", "9"])


def test_a_crashed_run_shows_its_error_and_how_to_resume(page, server, cli, monkeypatch):
    def fail(*_):
        raise RunError("the disk is <full>")

    monkeypatch.setattr("plyground.arenas.elo.EloArena.run", fail)
    arena(cli, server, "crashed", "pairs=2", "nodes=5")
    page.goto("/runs")
    page.get_by_role("link", name="crashed").click()
    expect(page.locator("#state .badge")).to_have_text("failed")
    expect(page.locator("#error")).to_have_text("the disk is <full>")
    expect(page.locator("#resume")).to_contain_text(re.compile("arena.*pairs=2.*out=.*crashed"))
