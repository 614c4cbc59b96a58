"""The same as `plyground serve`. Try --help."""

from plyground.commands.main import main

if __name__ == "__main__":
    main("serve")
