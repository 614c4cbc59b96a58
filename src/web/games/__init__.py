"""The games that have a view of their own, which the registry in `engines.games` names."""
