"""An engine as other programs see it: the `Analyst`, and the protocols that serve one."""

from typing import Literal, TypeAlias

from ..processes.child import MAX_LINE
from .analyst import Analyst, Cancelled, EngineAnalyst, playable
from .gtp import GtpSession
from .lines import VERSION, read_json, serve
from .uci import UciSession, UgiSession
from .worker import WorkerAnalyst

ProtocolName: TypeAlias = Literal["json", "gtp", "ugi", "uci"]
SESSIONS = {session.protocol: session for session in (GtpSession, UgiSession, UciSession)}

__all__ = [
    "MAX_LINE",
    "SESSIONS",
    "VERSION",
    "Analyst",
    "Cancelled",
    "EngineAnalyst",
    "ProtocolName",
    "WorkerAnalyst",
    "playable",
    "read_json",
    "serve",
]
