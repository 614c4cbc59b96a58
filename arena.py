"""The same as `plyground arena`. Try --help."""

from plyground.commands.main import main

if __name__ == "__main__":
    main("arena")
