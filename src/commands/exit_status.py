"""How a command ends when it fails: one line, and an exit status."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import RunError, UserError
from ..runs.console import printable

_INTERRUPTED = 130


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Exits 2 for wrong input, 1 for a failed run and 130 after Ctrl-C."""
    try:
        yield
    except (UserError, RunError) as error:
        print(printable(f"error: {error}"), file=sys.stderr)
        sys.exit(2 if isinstance(error, UserError) else 1)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:  # the reader has gone, and Python would complain again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
