"""The DataModules that only backgammon uses."""
