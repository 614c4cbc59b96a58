"""The `search` setting: whether the host or the device searches."""

import functools
import logging
from typing import Literal, TypeAlias

from ....errors import UserError
from ...inference.backends import choose_backend, has_nvidia_gpu
from ...inference.heads import OUTCOMES, SCALAR
from ...inference.network import Network

SearchPlace: TypeAlias = Literal["auto", "host", "device"]

log = logging.getLogger(__name__)


def check_search(search: SearchPlace, *networks: Network | None) -> None:
    """Refuse `device` where it cannot run these networks, and say what `auto` stands for."""
    if search == "auto":
        reason = "no NVIDIA GPU was found"
        if has_nvidia_gpu():
            reason = "search=device has not been tried on a GPU yet, so it has to be asked for"
        _say_once(logging.INFO, f"search=auto chose host: {reason}")
    elif search == "device":
        for network in filter(None, networks):
            if network.heads not in ((OUTCOMES,), (SCALAR,)):
                raise UserError("search=device needs a network with the outcomes or scalar head")
            try:
                choose_backend(network, "triton")
            except UserError as error:
                raise UserError(
                    f"search=device needs what backend=triton does, and {error}"
                ) from None


def say_host_is_used(job: str) -> None:
    """For a job that `search=device` was asked for, and does not cover."""
    _say_once(logging.WARNING, f"search=device does not cover {job}, so the host does that")


@functools.cache
def _say_once(level: int, message: str) -> None:
    log.log(level, message)
