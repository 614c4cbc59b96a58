from xml.etree import ElementTree

from plyground.engines.backgammon.formats.steps import after_steps, move_of, next_steps, step_orders
from plyground.engines.backgammon.formats.svg_board import board_svg
from plyground.engines.backgammon.game import BACKGAMMON, Position
from plyground.engines.backgammon.rules.board import make_board, turned
from plyground.engines.backgammon.rules.moves import count_orders

START = BACKGAMMON.parse("4HPwATDgc/ABMA:cAkFAAAAAAAA")


def marked(svg, attribute):
    return [node for node in ElementTree.fromstring(svg).iter() if attribute in node.attrib]


def test_steps_in_any_order_make_exactly_the_legal_moves(positions):
    for position in positions[::23]:
        orders = step_orders(position)
        assert set(orders.values()) == set(BACKGAMMON.moves(position))
        for steps, move in list(orders.items())[:20]:
            after = turned(after_steps(position.board, steps))
            assert after.tobytes() == BACKGAMMON.play(position, move).checkers
        if position.dice[0] == position.dice[1]:
            assert len(orders) == count_orders(position.board, position.dice[0], 4)


def test_a_step_is_offered_only_if_the_turn_can_be_completed():
    both_dice = BACKGAMMON.parse("8N4ZAAbg/xMAIA 62")
    assert next_steps(both_dice, []) == [(8, 2), (24, 22)]
    assert move_of(both_dice, [(8, 2)]) is None
    assert move_of(both_dice, [(8, 2), (24, 22)]) == "24/22 8/2"
    assert next_steps(BACKGAMMON.parse("8P8BAwD/PwAAIA 65"), []) == [(24, 18)]


def test_the_last_checker_may_come_off_with_one_die_or_two():
    last = Position(make_board({4: 1}, {6: 2}).tobytes(), (6, 1))
    assert set(step_orders(last)) == {((4, 0),), ((4, 3), (3, 0))}


def test_checkers_stand_on_their_spots_whichever_side_is_at_the_bottom():
    for bottom in (0, 1):
        svg = board_svg(START, bottom=bottom, steps=[(13, 11)])
        mine = [c for c in marked(svg, "data-seat") if c.get("data-seat") == "1"]
        found = {}
        for spot in marked(svg, "data-spot"):
            x, y, width, height = (float(spot.get(key)) for key in ("x", "y", "width", "height"))
            inside = [
                0 < float(c.get("cx")) - x < width and 0 < float(c.get("cy")) - y < height
                for c in mine
            ]
            if any(inside):
                found[spot.get("data-spot")] = sum(inside)
        assert found == {"24": 2, "13": 4, "11": 1, "8": 3, "6": 5}


def test_a_picture_has_the_dice_and_an_arrow_for_each_checker_moved():
    svg = BACKGAMMON.picture(START, ["13/11 6/5", "roll"])
    assert [die.get("data-die") for die in marked(svg, "data-die")] == ["2", "1"]
    assert [arrow.get("data-arrow") for arrow in marked(svg, "data-arrow")] == ["13/11", "6/5"]


def test_a_name_stays_text():
    svg = board_svg(START, names=["<b>&", "x"])
    assert "<b>& · 167 pips" in "".join(ElementTree.fromstring(svg).itertext())


def test_the_points_are_numbered_for_whoever_moves():
    for bottom in (0, 1):
        svg = board_svg(START, bottom=bottom, last="8/2*")
        spots = {spot.get("data-spot"): spot for spot in marked(svg, "data-spot")}

        def is_at(label, point, spots=spots):
            x, y = (float(label.get(key)) - float(spots[str(point)].get(key)) for key in "xy")
            return 0 < x < 42 and -30 < y < 220

        assert all(is_at(label, label.text) for label in marked(svg, "data-number"))
        theirs = marked(svg, "data-last")
        assert [label.text for label in theirs] == ["2", "8"]
        assert is_at(theirs[0], 23) and is_at(theirs[1], 17)
