"""The command line: the only code that sees a config object."""
