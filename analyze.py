"""The same as `plyground analyze`. Try --help."""

from plyground.commands.main import main

if __name__ == "__main__":
    main("analyze")
