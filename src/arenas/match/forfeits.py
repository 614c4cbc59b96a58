"""What is kept of an engine that goes wrong."""

import textwrap
from typing import Any

from ...engines.external import ExternalPlayer
from ...engines.interface import Player


def retire(player: Player[Any]) -> str:
    """End a player that went wrong, and give what it wrote on stderr."""
    player.close()
    return player.stderr if isinstance(player, ExternalPlayer) else ""


def with_stderr(message: str, stderr: str | None) -> str:
    return f"{message}\nIts stderr:\n{textwrap.indent(stderr, '  ')}" if stderr else message
