import enum
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import Field, PositiveInt

from plyground.arenas.bidding.arena import BiddingArena
from plyground.arenas.elo import EloArena
from plyground.arenas.stats.sprt import Sprt
from plyground.engines.azul.engines import AzulClassic, AzulNet, AzulRandom
from plyground.engines.bridge.natural import NaturalBidder
from plyground.errors import SettingError, UserError, closest
from plyground.runs.versions import fingerprints
from plyground.settings import Settings, checked, loaded, walk
from plyground.validation import create

BIDDERS = {"candidate": NaturalBidder(), "baseline": NaturalBidder()}
ENGINES = {"candidate": AzulRandom(), "baseline": AzulRandom()}


@pytest.mark.parametrize(
    ("target", "arguments", "message"),
    [
        (BiddingArena, BIDDERS | {"harness": "refrence"}, "did you mean reference?"),
        (AzulNet, {"inference": "plane"}, "inference=plane is not valid"),
        (Sprt, {"bounds": "logit"}, "choose from logistic, normalized"),
        (AzulClassic, {"weights": {"tokn": 1}}, "did you mean weights.token?"),
        (EloArena, ENGINES | {"pairs": 1.5}, "pairs=1.5 is not a whole number"),
        (EloArena, ENGINES | {"sprt": {"alpha": 2}}, "sprt.alpha must be"),
        (EloArena, {"candidate": AzulRandom()}, "baseline must be set"),
        (EloArena, ENGINES | {"baseline": Sprt()}, "baseline cannot be a Sprt"),
    ],
)
def test_a_python_caller_gets_the_error_that_a_config_gets(target, arguments, message):
    with pytest.raises(UserError) as refusal:
        target(**arguments)
    assert message in str(refusal.value)


def test_arguments_become_their_declared_types():
    @dataclass(frozen=True)
    class Mine(Settings):
        file: Path
        sizes: tuple[int, ...] = ()
        rate: float | None = None

    mine = create(Mine, "a.txt", [np.int64(2), 3.0], rate=1)
    assert (mine.file, mine.sizes, mine.rate) == (Path("a.txt"), (2, 3), 1.0)
    assert [type(value) for value in (*mine.sizes, mine.rate)] == [int, int, float]
    with pytest.raises(UserError, match="rate=fast is not a number"):
        create(Mine, "a.txt", rate="fast")


def test_a_config_may_give_an_enum_or_a_set():
    style = enum.Enum("Style", {"BOLD": "bold"})

    @dataclass(frozen=True)
    class Mine(Settings):
        plays: style
        seats: frozenset[int]

    assert create(Mine, "bold", [0, 1]) == Mine(style.BOLD, frozenset({0, 1}))
    with pytest.raises(UserError, match="plays=timid"):
        create(Mine, "timid", [])


def test_a_users_own_class_gets_a_python_callers_values_untouched():
    class Mine(AzulRandom):
        def __init__(self, seen: list[str], depth: int, weights: list[float]):
            vars(self).update(arguments=(seen, depth, weights))

    class Renamed(AzulNet):
        name = "renamed"

    given = [], None, np.ones(2)
    assert [*map(id, Mine(*given).arguments)] == [*map(id, given)]
    with pytest.raises(UserError, match="inference=plane"):
        Renamed(inference="plane")


def test_only_a_slip_draws_a_suggestion():
    keys = ["trainer.threads", "trainer.devices", "trainer.max_epochs"]
    assert closest("trainer.precision", keys) is None
    assert closest("trainer.max_epoch", keys) == "trainer.max_epochs"
    assert closest("eol", ["elo", "money"]) == "elo"


def test_an_error_comes_back_whole_from_a_worker():
    error = SettingError("pars", choices=["pairs"])
    assert str(pickle.loads(pickle.dumps(error))) == "there is no setting pars; did you mean pairs?"


@checked
class Book(Settings):
    file: Path | Literal["none"] = "none"
    share: Annotated[float, Field(gt=0, le=1)] = 1.0

    @loaded
    def text(self) -> str:
        if self.file != "none" and not self.file.exists():
            raise SettingError("file", f"={self.file} does not exist")
        return "" if self.file == "none" else self.file.read_text()


@checked
class Match(Settings):
    pairs: PositiveInt | None = None
    depth: Annotated[int | None, Field(ge=1, le=9)] = None
    books: tuple[Book, ...] = ()
    book: Book | None = None
    rates: dict[str, float] | None = None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pairs": 0}, "pairs must be above 0, not 0"),
        ({"pairs": True}, "pairs=true is not a whole number"),
        ({"depth": 10}, "depth must be at most 9, not 10"),
        ({"depth": 0}, "depth must be at least 1, not 0"),
        ({"pars": 1}, "there is no setting pars; did you mean pairs?"),
        ({"books": 3}, "books=3 is not a list, such as [1,2]"),
        ({"books": [{}, {"share": 2}]}, "books[1].share must be at most 1, not 2"),
        ({"book": {"shar": 1}}, "there is no setting book.shar; did you mean book.share?"),
        ({"book": {"share": None}}, "book.share must be set"),
        ({"book": "x"}, "book=x is not a value of type Book"),
        ({"rates": {"a": float("nan")}}, "rates.a=nan is not a number"),
    ],
)
def test_a_refusal_names_the_key_where_the_wrong_value_lies(arguments, message):
    with pytest.raises(UserError) as refusal:
        Match(**arguments)
    assert str(refusal.value) == message


def test_a_file_is_read_on_first_use_and_travels_with_its_settings(tmp_path):
    match = Match(book={"file": str(tmp_path / "book.txt")})
    assert [entry.key for entry in walk(match)][3:6] == ["book", "book.file", "book.share"]
    with pytest.raises(UserError, match=r"book\.file=.*book\.txt does not exist"):
        fingerprints(match)
    match.book.file.write_text("e4")
    sent = pickle.dumps(match)
    assert fingerprints(match).keys() == {"book.file"}
    match.book.file.unlink()
    assert pickle.loads(sent).book.text == "e4"
    assert Book(file="none").file == "none"
