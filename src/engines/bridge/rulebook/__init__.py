"""How rules become calls and readings. The rules themselves are in system/ and conventions/."""
