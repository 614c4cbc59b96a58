"""How a benchmark script ends."""

import sys
from collections.abc import Callable

from plyground.errors import UserError


def run_script(main: Callable[[], None]) -> None:
    """Like a command, exit with status 2 and one line if the input is wrong."""
    try:
        main()
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
