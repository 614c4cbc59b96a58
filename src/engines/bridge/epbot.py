"""`epbot`: Edward Piwowar's EPBot, loaded from a library that the user has fetched."""

import ctypes
import functools
import os
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import field, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

from ...errors import RunError, UserError, nearest
from ...settings import checked
from .bidder import Bidder
from .hand_sets.reading import Reading, ranges
from .laws.auction import BIDS, DOUBLE, PASS, REDOUBLE, Auction
from .laws.cards import SUITS, Hand, parse_hand
from .pair import Decision, Pair

System: TypeAlias = Literal["two_over_one", "sayc", "polish", "precision", "acol"]

_SYSTEMS = get_args(System)
_CODES = {PASS: 0, DOUBLE: 1, REDOUBLE: 2} | {bid: 5 + height for height, bid in enumerate(BIDS)}
_CALLS = {code: call for call, code in _CODES.items()}
_VULNERABILITIES = {"None": 0, "EW": 1, "NS": 2, "All": 3}
_POINT_RANGE, _FORCED_TO = slice(402, 404), 411  # places among a seat's features
_ANY_HAND = parse_hand("A32.K32.Q32.J432")  # EPBot reads an auction alike whatever it holds
_ONE_AT_A_TIME = threading.Lock()


@checked(kw_only=False)
class EPBot(Bidder):
    """`conventions` changes the card of `system`, by EPBot's own names."""

    name = "epbot"
    needs_own_process = True

    library: Path | None = None
    system: System = "two_over_one"
    conventions: dict[str, bool] = field(default_factory=dict)

    @property
    def card(self) -> Mapping[str, bool]:
        return self.conventions

    def notable_settings(self, knobs: Collection[str] = ()) -> dict[str, object]:
        return {"system": self.system, **self.conventions}

    def concealed(self) -> "EPBot":
        return replace(self, conventions={})

    def start(self, opponents: Bidder | None = None) -> Pair:
        if self.library is None:
            raise UserError(
                "epbot needs the path of libEPBot.so, which Plyground may not ship: "
                "set its `library`, or PLYGROUND_EPBOT"
            )
        library, loader = _load(Path(self.library).expanduser().absolute())
        if loader != os.getpid():
            raise RunError("EPBot hangs in a forked process: use spawned ones")
        with _ONE_AT_A_TIME:
            return _EPBotPair(library, self, opponents or self)


@functools.cache
def _load(path: Path) -> tuple[ctypes.CDLL, int]:
    if not path.is_file():
        raise UserError(f"the EPBot library {path} is not a file")
    try:
        library = ctypes.CDLL(str(path))
        library.epbot_create.restype = ctypes.c_void_p
    except (OSError, AttributeError) as error:
        raise UserError(f"{path} is not an EPBot library for this platform: {error}") from None
    return library, os.getpid()


class _Seat:
    """One EPBot instance. It is brought up to an auction, and told only the calls that are new."""

    def __init__(self, library: ctypes.CDLL, seat: int, ours: EPBot, theirs: Bidder) -> None:
        self._library, self._seat = library, seat
        self._handle = ctypes.c_void_p(library.epbot_create())
        self._state: tuple[Hand, Auction] | None = None
        for side, bidder in ((seat % 2, ours), (1 - seat % 2, theirs)):
            system = bidder.system if isinstance(bidder, EPBot) else _SYSTEMS[0]
            self.ask("set_system_type", side, _SYSTEMS.index(system))
            self._set_card(side, bidder.card)

    def __del__(self) -> None:
        self._library.epbot_destroy(self._handle)

    def ask(self, function: str, *arguments: Any) -> int:
        status: int = getattr(self._library, f"epbot_{function}")(self._handle, *arguments)
        if status < 0:
            raise RunError(f"EPBot's {function} failed with status {status}")
        return status

    def numbers(self, function: str, seat: int) -> list[int]:
        buffer, count = (ctypes.c_int * 512)(), ctypes.c_int()
        self.ask(function, seat, buffer, ctypes.sizeof(buffer), ctypes.byref(count))
        return buffer[: count.value]

    def text(self, function: str, index: int) -> str:
        buffer = ctypes.create_string_buffer(1024)
        status = getattr(self._library, f"epbot_{function}")(self._handle, index, buffer, 1024)
        return buffer.value.decode(errors="replace").strip() if status >= 0 else ""

    def follow(self, hand: Hand, auction: Auction) -> None:
        heard = len(self._state[1].calls) if self._state else 0
        if self._state != (hand, auction.before(heard)):
            holdings = "\n".join(reversed(parse_hand(str(hand)).holdings))  # EPBot checks nothing
            vulnerability = _VULNERABILITIES[auction.vulnerability]
            self.ask("new_hand", self._seat, holdings.encode(), auction.dealer, vulnerability, 0, 0)
            heard = 0
        for turn in range(heard, len(auction.calls)):
            self.ask("set_bid", auction.seat(turn), _CODES[auction.calls[turn]], b"")
        self._state = (hand, auction)

    def decision(self, call: str, seat: int) -> Decision:
        """The meaning of `call`, which is the last that this instance has heard from `seat`."""
        meaning = self.text("get_info_meaning", seat)
        return Decision(
            call, "epbot", meaning, meaning if self.ask("get_info_alerting", seat) else ""
        )

    def _set_card(self, side: int, card: Mapping[str, bool]) -> None:
        # EPBot reports success for a name that it does not know.
        known = {self.text("convention_name", index) for index in range(256)} - {"", "Not defined"}
        for name, on in sorted(card.items(), key=lambda entry: entry[1]):
            if name not in known:
                raise UserError(f"EPBot has no convention called {name}; {nearest(name, known)}")
            self.ask("set_conventions", side, name.encode(), int(on))
        for name, on in card.items():
            if self.ask("get_conventions", side, name.encode()) != on:
                how = "on beside the rest of this card" if on else "off until a rival to it is on"
                raise UserError(f"EPBot will not turn {name} {how}")


class _EPBotPair(Pair):
    reads_by_card = True

    def __init__(self, library: ctypes.CDLL, ours: EPBot, theirs: Bidder) -> None:
        self._players = [_Seat(library, seat, ours, theirs) for seat in range(4)]
        self._listeners = [_Seat(library, side, ours, theirs) for side in range(2)]

    def decide(self, hand: Hand, auction: Auction) -> Decision:
        seat = auction.to_call
        player = self._players[seat]
        with _ONE_AT_A_TIME:
            player.follow(hand, auction)
            call = _CALLS.get(code := player.ask("get_bid"))
            if call is None or not auction.allows(call):
                raise RunError(f"EPBot made the illegal call {call or code} after {auction}")
            player.follow(hand, auction.then(call))
            return player.decision(call, seat)

    def read(self, auction: Auction, side: int) -> tuple[Reading, ...]:
        with self._listener(auction, side) as listener:
            return tuple(self._reading(listener, seat) for seat in range(4))

    def read_caller(self, auction: Auction, *, opponent: bool = False) -> Reading:
        seat = auction.seat(len(auction.calls) - 1)
        with self._listener(auction, (seat + opponent) % 2) as listener:
            return self._reading(listener, seat)

    def is_forcing(self, auction: Auction) -> bool:
        seat = auction.seat(len(auction.calls) - 1)
        with self._listener(auction, seat % 2) as listener:
            forced_to = listener.numbers("get_info_feature", seat)[_FORCED_TO]
        return auction.calls[-1] in BIDS and forced_to > _CODES[auction.calls[-1]]

    def describe(self, auction: Auction, call: str) -> Decision:
        with self._listener(auction.then(call), auction.to_call % 2) as listener:
            return listener.decision(call, auction.to_call)

    @contextmanager
    def _listener(self, auction: Auction, side: int) -> Iterator[_Seat]:
        with _ONE_AT_A_TIME:
            self._listeners[side].follow(_ANY_HAND, auction)
            yield self._listeners[side]

    @staticmethod
    def _reading(listener: _Seat, seat: int) -> Reading:
        low, high = listener.numbers("get_info_feature", seat)[_POINT_RANGE]
        least, most = (listener.numbers(f"get_info_{end}_length", seat) for end in ("min", "max"))
        return _ranges((low, high), tuple(zip(least, most, strict=True)))


@functools.lru_cache(maxsize=2048)
def _ranges(points: tuple[int, int], lengths: tuple[tuple[int, int], ...]) -> Reading:
    return ranges(points, dict(zip(SUITS[::-1], lengths, strict=True)))
