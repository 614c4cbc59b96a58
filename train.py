"""The same as `plyground train`. Try --help."""

from plyground.commands.main import main

if __name__ == "__main__":
    main("train")
