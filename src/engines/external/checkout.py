"""A git revision of the working folder's repository, unpacked and built in a temporary folder."""

import io
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import textwrap
import weakref
from collections.abc import Sequence
from pathlib import Path

from ...errors import RunError, UserError

_OUTPUT_LINES = 40
_NOT_CHANGES = ("outputs/", "__pycache__/")


def _git(*arguments: str, folder: Path | None = None) -> bytes:
    """Git writes nothing for these commands, not even its index."""
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments], cwd=folder, capture_output=True
        )
    except OSError as error:
        raise UserError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise UserError(f"git says: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _git_lines(*arguments: str, folder: Path | None = None) -> list[str]:
    output = _git("-c", "core.quotePath=false", *arguments, folder=folder)
    return output.decode(errors="replace").splitlines()


class Checkout:
    """It carries the revision's files, so a worker needs neither the repository nor git."""

    def __init__(self, ref: str, build: Sequence[str] = ()) -> None:
        self.repository = Path(_git_lines("rev-parse", "--show-toplevel")[0]).resolve()
        self.working_folder = Path.cwd().resolve().relative_to(self.repository)
        (self.commit,) = _git_lines(
            "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"
        )
        self._build = build
        self._archive = _git("archive", "--format=tar.gz", self.commit, folder=self.repository)
        self._home: Path | None = None

    def place_of(self, path: Path | str) -> Path | None:
        """A path relative to the repository; None outside it, or in a Python environment there."""
        path = Path(path).resolve()
        is_ours = path.is_relative_to(self.repository) and not any(
            path.is_relative_to(prefix) and prefix.is_relative_to(self.repository)
            for prefix in (Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve())
        )
        return path.relative_to(self.repository) if is_ours else None

    def uncommitted(self) -> list[str]:
        """The working tree's changed and new files."""
        names = (line[3:] for line in _git_lines("status", "--porcelain", folder=self.repository))
        return [name for name in names if not name.endswith(_NOT_CHANGES)]

    def read(self, file: Path) -> bytes | None:
        """A file as the revision has it, or as it is if it lies outside; None if there is none."""
        if not (place := self.place_of(file)):
            return file.read_bytes() if file.is_file() else None
        try:
            return _git("cat-file", "blob", f"{self.commit}:{place}", folder=self.repository)
        except UserError:
            return None

    def root(self) -> Path:
        """The built files on this machine. They are removed with the object that unpacked them."""
        if not (self._home and self._home.exists()):
            home = Path(tempfile.mkdtemp(prefix=f"plyground-{self.commit[:8]}-")).resolve()
            weakref.finalize(self, shutil.rmtree, home, ignore_errors=True)
            with tarfile.open(fileobj=io.BytesIO(self._archive)) as archive:
                archive.extractall(home / "checkout", filter="tar")
            (folder := home / "checkout" / self.working_folder).mkdir(parents=True, exist_ok=True)
            if self._build:
                self._run_build(folder)
            self._home = home
        return self._home / "checkout"

    def _run_build(self, folder: Path) -> None:
        what = f"`{shlex.join(self._build)}` at {self.commit[:8]}"
        try:
            done = subprocess.run(
                self._build,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            raise RunError(f"the build {what} cannot be run: {error.strerror}") from None
        if done.returncode:
            lines = done.stdout.decode(errors="replace").splitlines()[-_OUTPUT_LINES:]
            output = textwrap.indent("\n".join(lines), "  ")
            raise RunError(f"the build {what} failed with exit status {done.returncode}:\n{output}")
