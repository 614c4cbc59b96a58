"""A child process that answers a line with a line, and cannot hang, flood or outlive its parent."""

import os
import re
import selectors
import socket
import subprocess
import sys
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...errors import RunError
from ..protocol import MAX_LINE
from .process_time import descendants_cpu_seconds

_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_STDERR_BYTES = 2000
_SECONDS_TO_EXIT = 1.0  # for a program that has closed a pipe
_SECONDS_TO_KILL = 10.0
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def printable(text: str) -> str:
    """An engine's text on one line, with escape codes and lone surrogates spelled out."""
    words = " ".join(text.split())
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in words)


def excerpt(output: bytes) -> str:
    """The start of an engine's output, for a message."""
    return printable(output[:80].decode(errors="replace"))


class Child:
    def __init__(self, command: Sequence[str]) -> None:
        self._supervisor, their_end = socket.socketpair()
        self._supervisor.settimeout(_SECONDS_TO_EXIT)
        with their_end:
            process = subprocess.Popen(
                [sys.executable, "-P", _SUPERVISOR, str(their_end.fileno()), *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                pass_fds=[their_end.fileno()],
                start_new_session=True,
            )
        self.kill = weakref.finalize(self, _kill, process, self._supervisor)
        """End the process and all that it started."""
        assert process.stdin and process.stdout and process.stderr
        self._in, self._out, self._err = (
            stream.fileno() for stream in (process.stdin, process.stdout, process.stderr)
        )
        for descriptor in (self._in, self._out, self._err):
            os.set_blocking(descriptor, False)
        self._pid, self._stderr, self._cpu_seconds = process.pid, b"", 0.0

    def exchange(self, line: bytes, timeout: float) -> bytes:
        """Send a line and give the one that comes back; `RunError` for anything else."""
        deadline, unsent, received = time.monotonic() + timeout, line + b"\n", b""
        with suppress(BlockingIOError):
            if os.read(self._out, MAX_LINE).strip():
                raise RunError("it wrote a line that nobody asked for")
        with selectors.DefaultSelector() as selector:
            selector.register(self._in, selectors.EVENT_WRITE)
            selector.register(self._err, selectors.EVENT_READ)
            selector.register(self._out, selectors.EVENT_READ)
            while b"\n" not in received.lstrip():
                if (left := deadline - time.monotonic()) <= 0:
                    raise RunError(f"it did not answer in {timeout:g} s")
                for key, _ in selector.select(min(left, 3600)):
                    if key.fd == self._in:
                        if not (unsent := self._write(unsent)):
                            selector.unregister(self._in)
                    elif key.fd == self._err:
                        if not self._read_stderr():
                            selector.unregister(self._err)
                    else:
                        received += self._read()
                if len(received) > MAX_LINE:
                    raise RunError(f"its answer is longer than {MAX_LINE:,} bytes")
        answer, _, more = received.lstrip().partition(b"\n")
        if more.strip():
            raise RunError(f"it wrote more than one line: {excerpt(answer)}")
        return answer

    def _write(self, data: bytes) -> bytes:
        try:
            return data[os.write(self._in, data) :]
        except BrokenPipeError:
            raise self._ended() from None

    def _read(self) -> bytes:
        if not (data := os.read(self._out, 2**16)):
            raise self._ended()
        return data

    def _read_stderr(self) -> bool:
        data = os.read(self._err, 2**16)
        self._stderr = (self._stderr + data)[-_STDERR_BYTES:]
        return bool(data)

    def _ended(self) -> RunError:
        how = ""
        with suppress(OSError, ValueError):  # it is still running, or never started
            status = int(self._supervisor.recv(16))
            how = f" (exit status {status})" if status >= 0 else f" (signal {-status})"
        last_line = self.stderr().rpartition("\n")[2][-200:]
        return RunError(f"it ended: {last_line}{how}" if last_line else f"it ended{how}")

    def stderr(self) -> str:
        """The end of what it has written there, fit to print."""
        if self.kill.alive:
            with suppress(BlockingIOError):
                self._read_stderr()
        lines = _COLOUR.sub("", self._stderr.decode(errors="replace")).splitlines()
        return "\n".join(map(printable, lines)).strip()

    def cpu_seconds(self) -> float:
        """Its CPU time so far, with that of every process that it has started."""
        self._cpu_seconds = max(self._cpu_seconds, descendants_cpu_seconds(self._pid))
        return self._cpu_seconds


def _kill(process: subprocess.Popen[bytes], supervisor: socket.socket) -> None:
    supervisor.close()
    with process:  # closes its pipes and waits
        try:
            process.wait(_SECONDS_TO_KILL)
        except subprocess.TimeoutExpired:
            process.kill()
