import pytest

from plyground.arenas.bidding.biases import biases
from plyground.arenas.bidding.comparison import Change
from plyground.arenas.bidding.first_difference import FirstDifference
from plyground.arenas.bidding.forensics import Forensics
from plyground.arenas.bidding.record import BoardRecord
from plyground.arenas.bidding.tally import Tally
from plyground.arenas.stats.sprt import Sprt
from plyground.engines.bridge.natural import NaturalBidder

KNOB = "leaping_michaels"


def record(imps, *, opening="2H", answer=KNOB, other="2S E", points=None):
    """East makes the knob's call at the second table, where the candidate is East-West."""
    system, points = ["system", "rule", ""], 30 * imps if points is None else points
    reasons = [system, [KNOB, "leap", "two suits"], system, [answer, "rule", ""], *[system] * 3]
    return {
        "board": 5000,
        "deal": "N:0",
        "dealer": "N",
        "vulnerability": "EW",
        "fired": True,
        "divergent": True,
        "tables": [
            {"auction": f"{opening} 2S Pass Pass Pass", "contract": other, "reasons": [system] * 5},
            {
                "auction": f"{opening} 4C Pass 4S Pass Pass Pass",
                "contract": "4S W",
                "reasons": reasons,
            },
        ],
    } | {
        f"{kind}_{name}": value
        for name in ("plain", "pd")
        for kind, value in (("imps", imps), ("points", points))
    }


def warnings(records, knob=KNOB, filtered=False, advertise=True, blind=False, step=100):
    tally = Tally(filtered)
    records = [BoardRecord.read(r, step * n) for n, r in enumerate(records, 1)]
    for each in records:
        tally.add(each)
    change = Change(NaturalBidder({knob: True}), NaturalBidder({knob: False}))
    differences = [FirstDifference.of(each, swapped=True) for each in records]
    return list(biases(tally.metrics(), differences, change, advertise=advertise, blind=blind))


HEALTHY = [record(imps) for imps in (6, 1, -2, 3)] * 10


def test_a_healthy_run_gets_no_warning():
    assert warnings(HEALTHY) == []
    assert warnings(HEALTHY, knob="weak_twos", blind=True) == []


@pytest.mark.parametrize(
    ("records", "settings", "sign"),
    [
        (HEALTHY, {"knob": "weak_twos"}, "scorer=single_dummy"),
        (HEALTHY + [record(1, other="4S E")] * 41, {}, "declarer only"),
        (
            HEALTHY + [record(-4, answer="floor"), record(-9, answer="floor")] * 8,
            {},
            "continuations",
        ),
        (HEALTHY + [record(9, opening="2D"), record(12, opening="2D")] * 10, {}, '"(2D): 4C"'),
        (HEALTHY, {"advertise": False}, "advertise=false"),
        (HEALTHY, {"filtered": True}, "inflates"),
        ([record(5), record(-5)] * 20, {}, "noise"),
    ],
)
def test_each_bias_is_named_when_its_sign_shows(records, settings, sign):
    [warning] = warnings(records, **settings)
    assert sign in warning


def test_a_filter_that_kept_every_deal_inflates_nothing():
    assert warnings(HEALTHY, filtered=True, step=1) == []


def test_points_and_imps_that_disagree_are_named():
    assert "disagree in sign" in warnings([*HEALTHY, record(-20, points=-3000)])[0]


def test_losses_are_grouped_by_the_first_differing_call():
    records = [record(-3), record(-4), record(2), record(-1, opening="2D"), record(9, opening="1H")]
    differences = [FirstDifference.of(BoardRecord.read(each, 1), True) for each in records]
    details = Forensics(differences, "imps_plain").details()
    worst, other = details["losses"]
    assert [(group["after"], group["net"]) for group in details["gains"]] == [("(1H)", 9)]
    assert (worst["after"], worst["candidate_call"], worst["baseline_call"]) == ("(2H)", "4C", "2S")
    assert (worst["boards"], worst["lost"], worst["net"], other["after"]) == (3, 7, -5, "(2D)")
    assert differences[0].vulnerability == "we only"


def test_a_leak_s_interval_allows_for_its_being_the_worst_of_many():
    def worst(records):
        differences = [FirstDifference.of(BoardRecord.read(each, 1), True) for each in records]
        return Forensics(differences, "imps_plain").details()["losses"][0]["mean"]["ci95"]

    unlucky = [record(-8), record(4)] * 25
    others = [record(1, opening=f"{level}{suit}") for level in "12" for suit in "CDS"]
    assert worst(unlucky)[1] < 0 < worst(unlucky + others)[1]


def test_a_swing_is_charged_to_the_last_action_and_to_whoever_made_it():
    passed = record(5)
    passed["tables"][1]["auction"] = "2H 4C Pass Pass Pass"
    del passed["tables"][1]["reasons"][5:]
    records = [record(-3, answer="floor"), record(-4, answer="floor"), record(2), passed]
    differences = [FirstDifference.of(BoardRecord.read(each, 1), True) for each in records]
    parts = Forensics(differences, "imps_plain").details()["settled_by"]
    assert [(part["settled_by"], part["made_by"], part["net"]) for part in parts] == [
        ("call", "rule", 5),
        ("continuation", "floor", -7),
        ("continuation", "rule", 2),
    ]
    assert parts[1]["mean"]["ci95"][0] < -3.5 < parts[1]["mean"]["ci95"][1]


@pytest.mark.parametrize(
    ("records", "verdict"),
    [
        (HEALTHY * 3, "accept_h1"),
        ([each | {"imps_pd": -each["imps_pd"]} for each in HEALTHY * 3], "accept_h0"),
        ([each | {"deal": "N:again"} for each in HEALTHY * 3], "inconclusive"),
        ([record(12)] * 29 + [record(0) | {"divergent": False}] * 29, "inconclusive"),
    ],
)
def test_an_sprt_passes_only_thirty_different_deals_that_gain_on_both_scorings(records, verdict):
    tally, sprt = Tally(), Sprt(0, 1, bounds="points")
    for dealt, each in enumerate(records, 1):
        tally.add(BoardRecord.read(each, dealt, repeated={"again"}))
    assert sprt.verdict(tally.llr(sprt)) == verdict


def test_only_switching_an_additive_knob_on_is_additive():
    on, off = NaturalBidder({KNOB: True}), NaturalBidder({KNOB: False})
    assert Change(on, off).additive
    assert not Change(off, on).additive
    assert not Change(on, on).additive
    assert not Change(NaturalBidder({KNOB: True, "notrump_min": 14}), off).additive
