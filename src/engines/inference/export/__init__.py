"""A network in the forms that other programs run. docs/export.md describes them."""
