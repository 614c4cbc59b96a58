from pathlib import Path

import pytest

POSITIONS = ["4HPwATDgc/ABMA 31", "4HPwATDgc/ABMA", "4HPFATCMZ/ABMA:cAngAEAAEAAE"]


def analyze(cli, position):
    return cli("analyze", "engine=bg_net", f'position="{position}"', "top=2", "seed=1")


def test_moves_are_shown_with_their_chances_and_their_distance_from_the_best(cli):
    ran = analyze(cli, POSITIONS[0])
    best, second = ran.report["details"]["moves"]
    (row,) = (line for line in ran.out.splitlines() if line.lstrip().startswith(second["move"]))
    assert f" {best['value'] - second['value']:.3f} " in row
    assert f"{second['chances']['win_gammon']:.1%}" in row


def test_a_cube_decision_is_shown_with_its_three_equities(cli):
    ran = analyze(cli, POSITIONS[2])
    cube = ran.report["details"]["cube"]
    assert "proper action" in ran.out and ran.out.count(cube["action"]) == 2  # also a row's name
    assert all(f"{cube[name]:+.3f}" in ran.out for name in cube if name != "action")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_each_position_of_a_file_gets_the_answer_that_it_gets_alone(cli, encoding):
    Path("many.txt").write_text("# a study\n\n" + " \n".join(POSITIONS), encoding, newline="\r\n")
    answers = analyze(cli, "many.txt").report["details"]["answers"]
    for position, answer in zip(POSITIONS, answers, strict=True):
        assert analyze(cli, position).report["details"].items() <= answer.items()


def test_a_match_id_on_the_next_line_belongs_to_its_position(cli):
    lines = "Position ID: 4HPwATDgc/ABMA\nMatch ID: {}\n"
    Path("many.txt").write_text(lines.format("cAkFAAAAAAAA") + lines.format("cAkAAAAAAAAA"))
    rolled, unrolled = analyze(cli, "many.txt").report["details"]["answers"]
    assert rolled["moves"][0]["after_full"] and unrolled["cube"]


@pytest.mark.parametrize(
    ("text", "message"),
    [(f"{POSITIONS[0]}\n\n4HPwATDgc/ABMA 71\n", "many.txt: line 3: "), ("\n# \n", "no position")],
)
def test_a_wrong_file_is_refused_before_any_work(cli, text, message):
    Path("many.txt").write_text(text)
    ran = analyze(cli, "many.txt")
    assert ran.status == 2 and message in ran.err


def test_a_run_is_not_resumed_on_a_changed_file(cli):
    for positions, status in ((POSITIONS, 0), (POSITIONS[::-1], 2)):
        Path("many.txt").write_text("\n".join(positions))
        assert cli("analyze", "engine=bg_net", "position=many.txt", "out=run").status == status


def test_what_extreme_gammon_copies_is_one_position_each(cli):
    copied = "XGID=-b----E-C---eE---c-e----B-:0:0:1:{}:0:0:3:0:10\n\nX:Märta   O:Bob\nCube: 1\n"
    Path("many.txt").write_text(copied.format(31) + copied.format(42), "cp1252")
    answers = analyze(cli, "many.txt").report["details"]["answers"]
    assert [answer["moves"][0]["move"] for answer in answers] == ["8/5 6/5", "8/4 6/4"]


def test_a_position_that_can_be_read_in_two_ways_has_a_warning(cli):
    ran = analyze(cli, "XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:3:0:0")
    assert "limit" in ran.report["warnings"][0]
