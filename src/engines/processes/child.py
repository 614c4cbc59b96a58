"""A child process that answers in lines, and cannot hang, flood or outlive its parent."""

import os
import re
import selectors
import socket
import subprocess
import sys
import textwrap
import time
import weakref
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...errors import RunError
from .process_time import descendants_cpu_seconds

MAX_LINE = 2**20
"""The most bytes in a request, an answer or a position file."""
_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_STDERR_BYTES = 2000
_TRANSCRIPT_LINES = 12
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


def with_stderr(message: str, stderr: str | None) -> str:
    return f"{message}\nIts stderr:\n{textwrap.indent(stderr, '  ')}" if stderr else message


class Child:
    """It runs in `folder`, with `environment` added to ours."""

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        folder: Path | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self._supervisor, their_end = socket.socketpair()
        self._supervisor.settimeout(_SECONDS_TO_EXIT)
        with their_end:
            process = subprocess.Popen(
                [sys.executable, "-P", _SUPERVISOR, str(their_end.fileno()), *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                cwd=folder,
                env={**os.environ, **(environment or {})},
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
        self._unread, self._transcript = b"", deque[bytes](maxlen=_TRANSCRIPT_LINES)

    def ask(self, text: str, timeout: float) -> Iterator[str]:
        """Send some lines, and give those that come back until the caller has its answer.

        `RunError` if the program ends first, or takes over `timeout` seconds in all.
        """
        return (line.decode(errors="replace") for line in self._lines(text.encode(), timeout))

    def exchange(self, line: bytes, timeout: float) -> bytes:
        """Send a line and give the one that comes back; `RunError` for anything else."""
        with suppress(BlockingIOError):
            if os.read(self._out, MAX_LINE).strip():
                raise RunError("it wrote a line that nobody asked for")
        answer = next(filter(bytes.strip, self._lines(line, timeout)))
        if self._unread.strip():
            raise RunError(f"it wrote more than one line: {excerpt(answer)}")
        return answer

    def _lines(self, request: bytes, timeout: float) -> Iterator[bytes]:
        deadline, unsent = time.monotonic() + timeout, request + b"\n"
        self._transcript.extend(b"> " + line for line in request.splitlines())
        with selectors.DefaultSelector() as selector:
            selector.register(self._in, selectors.EVENT_WRITE)
            selector.register(self._err, selectors.EVENT_READ)
            selector.register(self._out, selectors.EVENT_READ)
            while (left := deadline - time.monotonic()) > 0:
                for key, _ in selector.select(min(left, 3600)):
                    if key.fd == self._in:
                        if not (unsent := self._write(unsent)):
                            selector.unregister(self._in)
                    elif key.fd == self._err:
                        if not self._read_stderr():
                            selector.unregister(self._err)
                    else:
                        self._unread += self._read()
                if len(self._unread) > MAX_LINE:
                    raise RunError(f"its answer is longer than {MAX_LINE:,} bytes")
                while not unsent and b"\n" in self._unread:
                    line, _, self._unread = self._unread.partition(b"\n")
                    self._transcript.append(b"< " + line)
                    yield line
        raise RunError(f"it did not answer in {timeout:g} s")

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

    def transcript(self) -> str:
        """The last lines to it and from it, and its stderr, for a message."""
        lines = [*self._transcript, *(b"< " + line for line in self._unread.splitlines()[:3])]
        shown = "\n".join(printable(line[:200].decode(errors="replace")) for line in lines)
        return with_stderr(textwrap.indent(shown, "  "), self.stderr())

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
