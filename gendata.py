"""The same as `plyground gendata`. Try --help."""

from plyground.commands.main import main

if __name__ == "__main__":
    main("gendata")
