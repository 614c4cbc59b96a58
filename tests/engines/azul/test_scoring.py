from plyground.engines.azul.game import Azul

from . import plain

GAME = Azul()


def test_the_steps_of_a_rounds_scoring_lead_to_its_walls_and_scores(played):
    kinds = set()
    for state in played:
        for move in GAME.moves(state)[:6] if len(GAME.moves(state)) <= 12 else ():
            after, steps = GAME.play(state, move), GAME.round_scoring(state, move)
            if GAME.moves(after):
                assert steps == []
                continue
            boards = zip(GAME.dump(state)["players"], GAME.dump(after)["players"], strict=True)
            for seat, (was, now) in enumerate(boards):
                wall, score = set(plain.cells(was)), was["score"]
                for step in (step for step in steps if step.seat == seat):
                    if step.kind == "tile":
                        assert step.points == plain.points(wall, (step.row, step.column))
                        wall.add((step.row, step.column))
                    score += step.points
                    assert step.score == score >= 0
                    kinds.add(step.kind)
                assert (wall, score) == (set(plain.cells(now)), now["score"])
    assert kinds == {"tile", "floor", "row", "column", "colour"}
