import csv
import itertools

import pytest
from endplay import types

from plyground.engines.bridge.deals import double_dummy
from plyground.engines.bridge.deals.double_dummy import (
    TrickCache,
    declarer_tricks,
    defensive_tricks,
)
from plyground.engines.bridge.laws.auction import STRAINS, Contract
from plyground.engines.bridge.laws.cards import SEATS, VULNERABILITIES, Hand, parse_deal
from plyground.engines.bridge.scoring import imps, ns_score_bid, ns_score_contract, ns_score_pd
from plyground.errors import UserError

# North has every spade, East every heart, South every diamond and West every club.
SOLID = parse_deal("N:AKQJT98765432... .AKQJT98765432.. ..AKQJT98765432. ...AKQJT98765432")
DEAL = parse_deal("N:AQ2.K53.J97.KQ42 KJ9.QT8.AT53.T98 T8643.A74.KQ2.A5 75.J962.864.J763")
VUL = dict(zip(VULNERABILITIES, ("none", "ns", "ew", "both"), strict=True))


def endplay_score(level, strain, penalty, declarer, tricks, vulnerability):
    contract = types.Contract(
        level=level,
        denom=types.Denom.find(strain),
        declarer=types.Player(declarer),
        penalty=types.Penalty(2 ** len(penalty)),
        result=tricks - level - 6,
    )
    return contract.score(types.Vul[VUL[vulnerability]]) * (-1) ** declarer


def test_every_contract_and_result_scores_as_endplay_has_it():
    cases = itertools.product(range(1, 8), STRAINS, range(4), range(14), VULNERABILITIES)
    for level, strain, declarer, tricks, vul in cases:
        scores = {
            p: endplay_score(level, strain, p, declarer, tricks, vul) for p in ("", "X", "XX")
        }
        fails = tricks < level + 6
        for penalty in scores:
            result = (Contract(level, strain, penalty, declarer), tricks, vul)
            assert ns_score_contract(*result) == scores[penalty]
            assert ns_score_pd(*result) == scores[penalty or "X" * fails]
            assert ns_score_bid(*result) == scores["X" * fails]


def test_a_pass_out_is_zero():
    assert {score(None, 0, "All") for score in (ns_score_contract, ns_score_pd, ns_score_bid)} == {
        0
    }


def test_the_imp_scale_is_that_of_law_78():
    tops = [10, 40, 80, 120, 160, 210, 260, 310, 360, 420, 490, 590, 740, 890, 1090, 1290, 1490]
    for count, top in enumerate([*tops, 1740, 1990, 2240, 2490, 2990, 3490, 3990]):
        assert (imps(top), imps(top + 10), imps(-top)) == (count, count + 1, -count)
    assert imps(15200) == 24


def test_tricks_are_the_declarers():
    tricks = {strain: declarer_tricks(SOLID, strain, 0) for strain in STRAINS}
    assert tricks == {"S": 13, "D": 13, "H": 0, "C": 0, "NT": 0}


def test_each_lead_costs_what_solving_after_it_says():
    leads = defensive_tricks(DEAL, "S", 2)
    assert sorted(leads) == sorted(DEAL[3].cards)
    assert max(leads.values()) == 13 - declarer_tricks(DEAL, "S", 2)
    assert leads == {lead: 13 - declarer_tricks(DEAL, "S", 2, lead) for lead in leads}


def test_contracts_that_share_strain_and_declarer_are_solved_once(monkeypatch):
    solved = []
    monkeypatch.setattr(double_dummy, "declarer_tricks", lambda _, *cell: solved.append(cell) or 9)
    contracts = [Contract(2, "S", "", 0), Contract(4, "S", "X", 0), None, Contract(2, "S", "", 2)]
    assert list(map(TrickCache(DEAL).of, contracts)) == [9, 9, 0, 9]
    assert solved == [("S", 0), ("S", 2)]


def test_a_short_deal_never_reaches_the_solver():
    with pytest.raises(UserError, match="52 distinct"):
        declarer_tricks((Hand(("AKQJT9876543", "", "", "")), *SOLID[1:]), "NT", 0)


def test_scores_agree_with_the_reference_tables(reference_data):
    with (reference_data / "bridge/dd_tables.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))[::41]
    for row, (strain, seat) in zip(rows, itertools.cycle(itertools.product(STRAINS, range(4)))):
        contract, expected = Contract(3, strain, "", seat), int(row[f"{strain}_{SEATS[seat]}"])
        tricks = TrickCache(parse_deal(row["deal"])).of(contract)
        assert tricks == expected
        assert ns_score_contract(contract, tricks, "NS") == endplay_score(*contract, expected, "NS")
