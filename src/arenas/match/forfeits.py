"""What is kept of an engine that goes wrong."""

from typing import Any

from ...engines.external.player import ExternalPlayer
from ...engines.interface import Player
from ...engines.processes.child import with_stderr as with_stderr


def retire(player: Player[Any]) -> str:
    """End a player that went wrong, and give what it wrote on stderr."""
    player.close()
    return player.stderr if isinstance(player, ExternalPlayer) else ""
