"""The same as `plyground tune`. Try --help."""

from plyground.commands.main import main

if __name__ == "__main__":
    main("tune")
