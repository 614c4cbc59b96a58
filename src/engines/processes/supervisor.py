"""The parent of an external engine: `python supervisor.py SOCKET PROGRAM [ARGUMENT …]`.

It sends the program's exit status on the socket. When the other end closes, which happens even if
its owner is killed, it ends the program and everything that the program started. On Linux it adopts
orphans, so a process can neither outlive the run nor leave the clock by detaching itself.
"""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def main(owner: socket.socket, command: list[str]) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        program = subprocess.Popen(command, start_new_session=True)
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # the pipes are the program's alone, so that they close with it
        os.dup2(nowhere, stream)
    reaper = threading.Thread(target=_reap, args=(program.pid, owner), daemon=True)
    reaper.start()
    with suppress(OSError):
        owner.recv(1)
    while True:  # a process may start another just before it is killed
        _kill_descendants(program.pid)
        reaper.join(0.05)
        if not reaper.is_alive():
            return


def _reap(program: int, owner: socket.socket) -> None:
    """Wait for children until there are none."""
    with suppress(ChildProcessError):
        while True:
            pid, status = os.wait()
            if pid == program:
                with suppress(OSError):
                    owner.sendall(str(os.waitstatus_to_exitcode(status)).encode())


def _kill_descendants(program: int) -> None:
    import psutil  # only now, so that the engine starts sooner

    descendants = psutil.Process().children(recursive=True)
    with suppress(OSError):
        os.killpg(program, signal.SIGKILL)
    for process in descendants:
        with suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
