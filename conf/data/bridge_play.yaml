_target_: plyground.engines.bridge.learning.solved_play.SolvedPlay
dir: null
games: 1000 # deals
net: null # a card network to play them; with null the solver does
lines: 3 # how often each deal is played
from_the_lead: 0.1 # the share of a network's deals that are solved from the opening lead
