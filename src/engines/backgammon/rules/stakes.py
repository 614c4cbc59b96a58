"""What a game is played for: the cube, the score and the rules that go with them."""

from dataclasses import dataclass, replace

from ....errors import UserError

MAX_LENGTH = 64
"""The longest match, as in GNU Backgammon."""
DEFAULT_CUBE_LIMIT = 1024
MAX_CUBE = 2**15
"""The highest cube that a Match ID can hold."""


@dataclass(frozen=True, kw_only=True)
class Stakes:
    """Seats 0 and 1 are GNU Backgammon's players 0 and 1."""

    cube: int = 1
    owner: int | None = None
    """The seat that owns the cube; None while it is centred."""
    length: int = 0
    """The points that win the match; 0 for money."""
    score: tuple[int, int] = (0, 0)
    """By seat, before this game."""
    crawford: bool = False
    """This is the Crawford game."""
    jacoby: bool = False
    """For money: a gammon counts only once the cube has been turned."""
    beavers: bool = False
    """For money: a double may be answered by a beaver, and that by a raccoon."""
    cube_limit: int = DEFAULT_CUBE_LIMIT

    def __post_init__(self) -> None:
        if not 0 <= self.length <= MAX_LENGTH:
            raise UserError(f"the match length must be at most {MAX_LENGTH}, not {self.length}")
        self._check_cube()
        self._check_score()

    def _check_cube(self) -> None:
        for name, value in (("cube", self.cube), ("cube limit", self.cube_limit)):
            if not 1 <= value <= MAX_CUBE or value.bit_count() != 1:
                raise UserError(f"the {name} must be a power of 2 up to {MAX_CUBE}, not {value}")
        if self.cube > self.cube_limit:
            raise UserError(f"the cube is {self.cube}, above the cube limit of {self.cube_limit}")
        if self.owner not in (None, 0, 1):
            raise UserError(f"the cube owner must be seat 0, seat 1 or None, not {self.owner}")
        if self.cube == 1 and self.owner is not None:
            raise UserError("the cube is 1, so it has not been turned and there is no cube owner")
        if self.length and self.cube > 1 and self.owner is None:  # money has automatic doubles
            raise UserError(f"the cube is {self.cube} in a match, so it needs a cube owner")

    def _check_score(self) -> None:
        score = "{}-{}".format(*self.score)
        if min(self.score) < 0:
            raise UserError(f"the score {score} is negative")
        if self.length and max(self.score) >= self.length:
            raise UserError(f"the score is {score}, so a match of length {self.length} is over")
        if self.jacoby and self.length:
            raise UserError("the Jacoby rule is for money play, not for a match")
        if self.beavers and self.length:
            raise UserError("beavers are for money play, not for a match")
        if not self.crawford:
            return
        if not self.length:
            raise UserError("the Crawford flag is set, but this is money play")
        if self.length > 1 and self.score.count(self.length - 1) != 1:
            raise UserError(
                "the Crawford flag needs exactly one player 1 point from winning, "
                f"but the score is {score} to {self.length}"
            )
        if self.cube > 1:
            raise UserError(f"the cube is {self.cube}, but nobody may double in the Crawford game")

    @property
    def post_crawford(self) -> bool:
        return bool(self.length) and self.length - 1 in self.score and not self.crawford

    @property
    def gammons_count(self) -> bool:
        return not (self.jacoby and self.owner is None)

    def away(self, seat: int) -> int:
        """In a match, the points that `seat` still needs."""
        return self.length - self.score[seat]

    def why_no_double(self, seat: int) -> str | None:
        """The rule that keeps `seat` from doubling; None if it may."""
        if self.crawford:
            return "this is the Crawford game"
        if self.owner == 1 - seat:
            return "the opponent owns the cube"
        if self.cube >= self.cube_limit:
            return f"the cube is at its limit of {self.cube_limit}"
        if self.length and self.cube >= self.away(seat):
            return "the cube is dead: its value already wins the match"
        return None

    def may_double(self, seat: int) -> bool:
        return self.why_no_double(seat) is None

    def after_take(self, taker: int, redoubles: int = 0) -> "Stakes":
        """`redoubles` is 1 after a beaver and 2 after a raccoon. The first taker keeps the cube."""
        return replace(self, cube=self.cube << 1 + redoubles, owner=taker)

    def after_game(self, winner: int, points: int) -> "Stakes | None":
        """The stakes of the next game, or None if `points` win the match."""
        score = list(self.score)
        score[winner] += points
        if self.length and score[winner] >= self.length:
            return None
        crawford = self.length - 1 in score and self.length - 1 not in self.score
        return replace(self, cube=1, owner=None, score=(score[0], score[1]), crawford=crawford)
