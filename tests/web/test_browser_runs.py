import subprocess
import sys

from playwright.sync_api import expect

MCTS_MATCH = [
    "arena=elo",
    "game=tic_tac_toe",
    "engine@candidate=openspiel_mcts",
    "engine@baseline=openspiel_mcts",
    "seed=1",
]


def test_the_ledger_is_sorted_filtered_and_compared(page, server, cli):
    ledger, reports = server.runs / "ledger.jsonl", []
    for name, pairs in (("<b>few", 4), ("many", 12)):
        words = [f"out='{server.runs / name}'", f"ledger={ledger}", f"pairs={pairs}", "nodes=5"]
        reports.append(cli("arena", *MCTS_MATCH, *words).report)

    page.goto("/runs")
    page.fill("#filter", "finished NODES=5")
    page.get_by_role("button", name="n", exact=True).click()
    expect(page.locator("td.n")).to_have_text(["4", "12"])
    page.keyboard.press("Enter")
    expect(page.locator("td.n")).to_have_text(["12", "4"])
    for box in page.get_by_role("checkbox").all():
        box.check()
    page.fill("#filter", "<b>")
    expect(page.locator("td.n")).to_have_text(["4"])

    page.click("#compare")
    expect(page.locator("#differences td")).to_have_text(["pairs", "12", "4"])
    page.locator("#differences").get_by_text("<b>few").click()
    expect(page.frame_locator("#report-frame").locator("h1")).to_have_text(reports[0]["title"])


def test_a_running_job_updates_live(page, server):
    words = [
        *MCTS_MATCH,
        "pairs=1000000",
        "nodes=20",
        "workers=1",
        "logger=csv",
        "out=outputs/live",
    ]
    command = [sys.executable, "-m", "plyground", "arena", *words]
    with subprocess.Popen(command, cwd=server.home) as job:
        try:
            page.goto("/runs")
            page.get_by_role("link", name="live", exact=True).click()
            expect(page.locator("#state .badge")).to_have_text("running")
            curve = page.get_by_role("img", name="elo by pairs", exact=True).locator("polyline")
            expect(curve).not_to_have_attribute("points", curve.get_attribute("points"))
        finally:
            job.kill()
    expect(page.locator("#state .badge")).to_have_text("stopped")
