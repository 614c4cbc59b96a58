import json
import os
import shutil

import pytest
from endplay import dds, types

from plyground.arenas.bidding.arena import BiddingArena
from plyground.engines.bridge.cardplay.network import CardNetwork, open_card_network
from plyground.engines.bridge.cardplay.single_dummy import ToPlay, play_out
from plyground.engines.bridge.deals import double_dummy
from plyground.engines.bridge.deals.dealing import SeededBoards
from plyground.engines.bridge.laws.auction import parse_auction
from plyground.engines.bridge.laws.cards import format_deal, parse_deal, parse_seat
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.pbn import read_pbn
from plyground.engines.bridge.scoring import imps
from plyground.errors import UserError
from plyground.runs.run import Run

ARENA = ("arena", "arena=bidding")
LEAPING = ("candidate.knobs.leaping_michaels=true", "baseline.knobs.leaping_michaels=false")
VUL = {"None": "none", "NS": "ns", "EW": "ew", "All": "both"}


def arena(knob="leaping_michaels", **settings):
    arms = {"candidate": NaturalBidder({knob: True}), "baseline": NaturalBidder({knob: False})}
    return BiddingArena(**arms | settings)


def play(job, folder, seed=1):
    result = job.run(Run(seed, folder))
    return result, [
        json.loads(line) for line in (folder / "records.jsonl").read_text().splitlines()
    ]


@pytest.fixture(scope="module")
def leaping(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leaping")
    return *play(arena(boards=24, worst=2), folder), folder


def endplay_score(record, table):
    ours = parse_auction(table["auction"], parse_seat(record["dealer"])).contract
    contract, deal = (
        types.Contract(f"{ours.bid}{'NESW'[ours.declarer]}{ours.penalty}"),
        types.Deal(record["deal"]),
    )
    deal.trump, deal.first = contract.denom, contract.declarer.lho
    contract.result = 13 - max(tricks for _, tricks in dds.solve_board(deal)) - ours.level - 6
    return contract.score(types.Vul[VUL[record["vulnerability"]]]) * (-1) ** ours.declarer


def test_records_replay_to_the_figures(leaping):
    result, records, _ = leaping
    swings = []
    for record in (record for record in records if record["divergent"]):
        first, second = (endplay_score(record, table) for table in record["tables"])
        swings.append(imps(first - second))
        assert record["deal"] == format_deal(SeededBoards(1).board(record["board"]).deal)
    values = {name: metric.value for name, metric in result.metrics.items()}
    assert values["imps_plain"] == pytest.approx(sum(swings) / 24)
    assert values["imps_plain_per_divergent"] == pytest.approx(sum(swings) / len(swings))
    assert values["imps_plain_unfiltered"] == pytest.approx(sum(swings) / records[-1]["board"])
    assert values["divergent_rate"] == len(swings) / 24 <= values["fired_rate"]
    split = [means["imps_plain"] for means in result.details["by_vulnerability"].values()]
    assert sum(mean["value"] * mean["n"] for mean in split) == pytest.approx(sum(swings))


def test_matchpoints_give_a_top_for_the_better_score_by_any_margin(leaping, tmp_path):
    shutil.copy(leaping[2] / "records.jsonl", tmp_path)
    result, records = play(arena(boards=24, scoring="matchpoints"), tmp_path)
    scores = [[endplay_score(r, table) for table in r["tables"]] for r in records if r["divergent"]]
    tops = sum(1 if ours > theirs else 0.5 if ours == theirs else 0 for ours, theirs in scores)
    name, headline = result.headline
    assert name == "matchpoints_plain_per_divergent"
    assert 50 + headline.value == pytest.approx(100 * tops / len(scores))
    assert -50 <= headline.ci95[0] < headline.value < headline.ci95[1] <= 50
    assert result.metrics["imps_plain"] == leaping[0].metrics["imps_plain"]
    assert "IMP" not in str([result.notes, result.warnings, result.sections])


def test_a_rare_knob_is_filtered_and_leads_with_imps_a_divergent_board(leaping):
    result, _, _ = leaping
    assert next(iter(result.metrics)) == "imps_plain_per_divergent"
    assert result.metrics["kept_rate"].value < 0.01
    assert "kept_rate" not in arena(boards=2, filter=False).run(Run(1)).metrics
    assert "kept_rate" not in arena("weak_twos", boards=2).run(Run(1)).metrics


def test_the_worst_boards_are_drawn_and_written_with_their_rules(leaping):
    result, records, folder = leaping
    worst = [record["board"] for record in sorted(records, key=lambda r: r["imps_plain"])[:2]]
    assert [board.number for board in read_pbn(folder / "worst_boards.pbn")[::2]] == worst
    assert "leaping_michaels: Leaping Michaels" in (folder / "worst_boards.pbn").read_text()
    assert result.sections[-2].title.startswith(f"Board {worst[0]}:")
    assert "leaping_michaels: Leaping Michaels" in result.sections[-2].text


def test_the_forensics_account_for_every_imp_and_the_console_is_short(leaping):
    result, records, _ = leaping
    total, details = sum(record["imps_plain"] for record in records), result.details
    assert sum(part["net"] for part in details["settled_by"]) == total
    assert (
        sum(g["net"] for g in details["gains"] + [g for g in details["losses"] if g["net"] < 0])
        == total
    )
    assert result.printed_metrics == ["imps_plain_per_divergent", "imps_pd_per_divergent"]
    [leaks] = [section for section in result.sections if getattr(section, "printed", False)]
    assert 1 <= len(leaks.rows) <= 3


def test_stored_records_of_format_1_are_still_reported(fixtures, tmp_path):
    shutil.copy(fixtures / "bidding_records.jsonl", tmp_path / "records.jsonl")
    result, records = play(arena(boards=3), tmp_path)
    assert result.metrics["imps_plain"].value == sum(r["imps_plain"] for r in records) / 3
    assert len(read_pbn(tmp_path / "worst_boards.pbn")) == 2


def test_swapping_the_arms_turns_every_swing_round(leaping, tmp_path):
    job = arena(boards=10)
    _, records = play(arena(boards=10, candidate=job.baseline, baseline=job.candidate), tmp_path)
    assert [-r["imps_pd"] for r in records] == [r["imps_pd"] for r in leaping[1][:10]]


def test_a_bidder_against_itself_is_all_zeros_and_solves_nothing(monkeypatch):
    monkeypatch.setattr(double_dummy, "declarer_tricks", pytest.fail)
    result = BiddingArena(candidate=NaturalBidder(), baseline=NaturalBidder(), boards=30).run(
        Run(1)
    )
    assert (result.verdict, result.warnings) == ("no_evidence", [])
    assert result.metrics["imps_plain"].to_json() == {"value": 0, "ci95": None, "n": 30}
    assert result.metrics["imps_plain_per_divergent"].value is None


def test_an_sprt_stops_early_and_its_verdict_can_pass_a_gate(monkeypatch):
    monkeypatch.setattr(double_dummy, "declarer_tricks", lambda deal, strain, declarer: 0)
    sprt = {"elo0": 0, "elo1": 1, "bounds": "points"}
    keen, quiet = NaturalBidder(), NaturalBidder({"weak_twos": False})  # every contract fails
    for arms, verdict in (((quiet, keen), "accept_h1"), ((keen, quiet), "accept_h0")):
        result = arena(candidate=arms[0], baseline=arms[1], filter=True, sprt=sprt).run(Run(1))
        assert (result.verdict, result.passes) == (verdict, verdict == "accept_h1")
        assert 30 <= result.details["boards"]["played"] < 1000


def test_both_harnesses_play_the_same_deals(tmp_path):
    _, swapped = play(arena("jacoby_transfers", boards=120), tmp_path / "a")
    job = arena("jacoby_transfers", boards=120, harness="reference", reference=NaturalBidder())
    _, met = play(job, tmp_path / "b")
    assert [record["deal"] for record in met] == [record["deal"] for record in swapped]
    assert 0 < sum(record["fired"] for record in met) < sum(record["fired"] for record in swapped)


def test_a_filtered_run_has_every_fired_board_of_the_unfiltered_one(tmp_path):
    settings = {"harness": "reference", "reference": NaturalBidder(), "advertise": False}
    _, kept = play(arena("weak_twos", boards=5, filter=True, **settings), tmp_path / "a")
    _, whole = play(arena("weak_twos", boards=kept[-1]["board"], **settings), tmp_path / "b")
    fired = [[(r["board"], r["tables"]) for r in run if r["fired"]] for run in (kept, whole)]
    assert fired[0] == fired[1] != []


def test_where_chooses_the_deals_and_a_filter_counts_only_those(tmp_path, monkeypatch):
    monkeypatch.setattr(double_dummy, "declarer_tricks", lambda deal, strain, declarer: 8)
    where = "hcp(north) >= 15"
    result, kept = play(arena("weak_twos", boards=8, filter=True, where=where), tmp_path / "a")
    strong = [
        n for n in range(1, kept[-1]["board"] + 1) if SeededBoards(1).board(n).deal[0].hcp > 14
    ]
    whole, met = play(arena("weak_twos", boards=len(strong), where=where), tmp_path / "b")
    assert [record["board"] for record in met] == strong
    assert result.metrics["kept_rate"].value == 8 / len(strong)
    assert result.metrics["imps_plain_unfiltered"].value == whole.metrics["imps_plain"].value != 0
    assert result.title.endswith(f", where {where}")
    deals = as_file(tmp_path / "d.pbn", met)
    _, strongest = play(arena(deals=deals, where="hcp(north) > 16"), tmp_path / "c")
    assert (
        [r["deal"] for r in strongest]
        == [r["deal"] for r in met if parse_deal(r["deal"])[0].hcp > 16]
        != []
    )
    with pytest.raises(UserError, match="where holds for no board"):
        arena(deals=deals, where="hcp(north) < 15")


def test_opponents_who_are_not_told_defend_differently(tmp_path):
    told, untold = (
        {
            r["board"]: r["tables"]
            for r in play(arena(boards=60, advertise=on), tmp_path / str(on))[1]
        }
        for on in (True, False)
    )
    assert any(told[board] != untold[board] for board in told.keys() & untold.keys())


def test_a_file_is_played_whole_and_unfiltered(leaping, tmp_path):
    deals = leaping[2] / "worst_boards.pbn"
    result, records = play(arena(deals=deals, boards=1, filter=True), tmp_path / "a")
    assert [record["board"] for record in records] == [board.number for board in read_pbn(deals)]
    assert all(record["imps_plain"] < 0 for record in records)
    assert "kept_rate" not in result.metrics
    _, fixed = play(arena(deals=deals, dealer="north", vulnerability="Both"), tmp_path / "b")
    assert {(record["dealer"], record["vulnerability"]) for record in fixed} == {("N", "All")}


def test_under_blind_leads_boards_diverge_when_their_auctions_do(tmp_path):
    deals = tmp_path / "same_contract.pbn"
    deals.write_text(
        '[Deal "N:AQ.K532.KJ97.K42 KJ9.QT8.T53.T983 T8643.A74.AQ2.Q5 752.J96.864.AJ76"]'
    )
    assert arena("jacoby_transfers", deals=deals).run(Run(1)).details["boards"]["divergent"] == 0
    job = arena("jacoby_transfers", deals=deals, scorer="single_dummy_leads")
    result, [record] = play(job, tmp_path / "a")
    assert record["divergent"]
    assert [table["contract"] for table in record["tables"]] == ["3NT N"] * 2
    assert all(table["lead"] in read_pbn(deals)[0].deal[1].cards for table in record["tables"])
    assert (result.scorer, result.metrics["imps_double_dummy"].value) == ("single_dummy_leads/1", 0)


def test_under_single_dummy_the_network_plays_and_double_dummy_stands_beside_it(tmp_path):
    result, records = play(
        arena("weak_twos", boards=8, filter=True, scorer="single_dummy"), tmp_path
    )
    seeing = arena("weak_twos", boards=8, filter=True).run(Run(1)).metrics
    assert result.metrics["imps_double_dummy"].value == seeing["imps_plain"].value
    assert result.metrics["imps_double_dummy_pd"].value == seeing["imps_pd"].value
    network = CardNetwork(open_card_network(None))
    record = next(record for record in records if record["divergent"])
    on, off = (NaturalBidder({"weak_twos": is_on}) for is_on in (True, False))
    board, table = SeededBoards(1).board(record["board"]), record["tables"][0]
    auction = parse_auction(table["auction"], board.dealer, board.vulnerability)
    [(tricks, cards)] = play_out(
        network, [ToPlay(board.deal, auction, [on.start(off), off.start(on)])]
    )
    assert (table["tricks"], table["lead"], result.scorer) == (tricks, cards[0], "single_dummy/1")


def test_workers_and_extending_a_run_change_no_figure(cli, tmp_path, leaping):
    cli(*ARENA, *LEAPING, "seed=1", "boards=20", "workers=2", f"out={tmp_path / 'run'}")
    done = cli(*ARENA, *LEAPING, "boards=24", f"out={tmp_path / 'run'}")
    expected = {name: metric.to_json() for name, metric in leaping[0].metrics.items()}
    assert done.report["metrics"] == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["scorer=ns_score_bid"], "prices a call"),
        (["harness=swap"], "seat_swap"),
        (["+candidate.knobs.leaping=true"], "leaping_michaels"),
        (["candidate.knobs.weak_twos=maybe"], "weak_twos"),
        (['where="hcp(nord) > 9"'], "where: there is no seat called nord"),
        (["dealer=Q"], "not a seat"),
        (
            [*LEAPING, "candidate.knobs.weak_twos=false", "baseline.knobs.weak_twos=false"],
            "leaping_michaels can fire on no deal",
        ),
        (["boards=0"], "boards must be at least 1"),
        (["boards=1000000000000"], "boards must be at most"),
        (["deals=missing.pbn"], "missing.pbn"),
        (["harness=reference", "reference.library=null"], "reference.library"),
        (["engine@baseline=epbot", "baseline.library=missing.so"], "missing.so"),
        (["engine@baseline=epbot", "filter=true"], "bridge_natural"),
        (["engine@baseline=azul_random"], "baseline"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_work(cli, tmp_path, words, message):
    done = cli(*ARENA, *words, f"out={tmp_path / 'run'}")
    assert (done.status, (tmp_path / "run").exists()) == (2, False)
    assert message in done.err


@pytest.mark.skipif(not os.environ.get("PLYGROUND_EPBOT"), reason="PLYGROUND_EPBOT is not set")
def test_each_arm_can_meet_epbot(cli):
    done = cli(*ARENA, *LEAPING, "harness=reference", "boards=150", "seed=1")
    assert done.report["metrics"]["fired_rate"]["value"] > 0
    assert "epbot" in done.out


def as_file(path, records):
    tags = {"Dealer": "dealer", "Vulnerable": "vulnerability", "Deal": "deal"}
    games = ("".join(f'[{tag} "{r[key]}"]\n' for tag, key in tags.items()) for r in records)
    path.write_text("\n".join(games))
    return path


def test_one_winning_deal_written_thirty_times_is_no_evidence(leaping, tmp_path):
    best = max(leaping[1], key=lambda record: record["imps_plain"])
    result, records = play(arena(deals=as_file(tmp_path / "d.pbn", [best] * 30)), tmp_path / "a")
    assert (len(records), result.verdict) == (30, "no_evidence")
    assert result.metrics["imps_plain"].to_json() == {
        "value": best["imps_plain"],
        "ci95": None,
        "n": 1,
    }
    assert "only 1 of its 30 are distinct" in result.warnings[-1]


def test_writing_every_deal_three_times_narrows_no_interval(leaping, tmp_path):
    once, thrice = (
        arena(deals=as_file(tmp_path / "d.pbn", leaping[1][:12] * times)).run(Run(1))
        for times in (1, 3)
    )
    for name in ("imps_plain", "imps_pd_per_fired", "imps_plain_per_divergent", "divergent_rate"):
        first, second = once.metrics[name], thrice.metrics[name]
        assert (second.value, second.n) == pytest.approx((first.value, first.n))
        assert second.ci95 == pytest.approx(first.ci95, abs=0.1 * (first.ci95[1] - first.ci95[0]))
    counts = [
        [m["imps_pd"]["n"] for m in r.details["by_vulnerability"].values()] for r in (once, thrice)
    ]
    assert counts[0] == counts[1]


def test_the_title_names_the_conditions(leaping, tmp_path):
    deals = as_file(tmp_path / "d.pbn", leaping[1][:1])
    job = arena(deals=deals, advertise=False, dealer="north", vulnerability="love")
    conditions = f", advertise=false, dealer=N, vulnerability=None, deals={deals}"
    assert job.run(Run(1)).title == leaping[0].title + conditions


def test_rescoring_on_the_same_seed_is_not_a_reuse(cli):
    words = (*ARENA, "boards=2", "seed=5", "workers=1")
    for change in ("worst=10", "worst=3", "scorer=single_dummy_leads", "advertise=false"):
        assert ("already used" in cli(*words, change).err) == (change == "advertise=false")
