"""Natural bidding for wherever no agreed rule applies.

The floor writes rules for the position from partner's reading, so its calls are read in the same
way as the system's. In order: slam, game, a forcing bid that looks for a strain, a penalty double,
an invitation, a partscore. Most positions are new and are the floor's, so it is compiled.
"""
