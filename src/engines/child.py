"""A child process that answers a line with a line, and cannot hang, flood or outlive its parent."""

import os
import selectors
import signal
import subprocess
import sys
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress

import psutil

from ..errors import RunError
from .protocol import MAX_LINE

# Its input ends when we do, even by SIGKILL; it then takes the child's whole group with it.
_GUARD = "import os, sys; sys.stdin.read(); os.killpg(int(sys.argv[1]), 9)"
_COMPLAINT_BYTES = 200


class Child:
    def __init__(self, command: Sequence[str]) -> None:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
        )
        guard = subprocess.Popen(
            [sys.executable, "-ISc", _GUARD, str(process.pid)],
            stdin=pipe,
            stdout=nowhere,
            stderr=nowhere,
            start_new_session=True,
        )
        self.kill = weakref.finalize(self, _kill, process, guard)
        """End the process and all that it started."""
        assert process.stdin and process.stdout and process.stderr
        self._in, self._out, self._err = (
            stream.fileno() for stream in (process.stdin, process.stdout, process.stderr)
        )
        for descriptor in (self._in, self._out, self._err):
            os.set_blocking(descriptor, False)
        self._pid, self._complaint = process.pid, b""
        self._cpu = {process.pid: 0.0}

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
                        if not self._listen():
                            selector.unregister(self._err)
                    else:
                        received += self._read()
                if len(received) > MAX_LINE:
                    raise RunError(f"its answer is longer than {MAX_LINE:,} bytes")
        answer, _, more = received.lstrip().partition(b"\n")
        if more.strip():
            raise RunError(f"it wrote more than one line: {answer[:80].decode(errors='replace')}")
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

    def _listen(self) -> bool:
        data = os.read(self._err, 2**16)
        self._complaint = (self._complaint + data)[-_COMPLAINT_BYTES:]
        return bool(data)

    def _ended(self) -> RunError:
        with suppress(BlockingIOError):
            self._listen()
        last = self._complaint.decode(errors="replace").strip().splitlines()[-1:]
        return RunError(": ".join(["it ended", *last]))

    def find_descendants(self) -> None:
        """Put the processes that it has started on its clock, as when it is a wrapper script."""
        with suppress(psutil.Error):
            self._cpu |= {p.pid: 0.0 for p in psutil.Process(self._pid).children(recursive=True)}

    def cpu_seconds(self) -> float:
        for pid in self._cpu:
            with suppress(OSError, psutil.Error):
                if sys.platform == "linux":  # clock_getcpuclockid; psutil counts in 10 ms ticks
                    self._cpu[pid] = time.clock_gettime(~pid << 3 | 2)
                else:
                    self._cpu[pid] = sum(psutil.Process(pid).cpu_times()[:2])
        return sum(self._cpu.values())


def _kill(process: subprocess.Popen[bytes], guard: subprocess.Popen[bytes]) -> None:
    strays = []  # descendants that left the group
    with suppress(psutil.Error):
        strays = psutil.Process(process.pid).children(recursive=True)
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
    for stray in strays:
        with suppress(psutil.Error):
            stray.kill()
    for each in (guard, process):
        with each:  # closes its pipes and waits
            each.kill()
