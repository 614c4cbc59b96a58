"""`arena=cards`: the play of given contracts, against the solver, a record or another engine."""
