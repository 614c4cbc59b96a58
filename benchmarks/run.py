"""Every benchmark in turn, or those named: `python benchmarks/run.py azul training`."""

import subprocess
import sys
from pathlib import Path


def main() -> None:
    here = Path(__file__)
    scripts = {path.stem: path for path in sorted(here.parent.glob("*.py")) if path != here}
    names = sys.argv[1:] or list(scripts)
    if not scripts.keys() >= set(names):
        sys.exit(f"choose from {', '.join(scripts)}")
    failed = []
    for name in names:
        print(f"\n== {name}\n", flush=True)
        if subprocess.run([sys.executable, scripts[name]]).returncode:
            failed.append(name)
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
