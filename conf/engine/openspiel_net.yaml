_target_: plyground.engines.search.tree.TreeNet
label: openspiel_net
plays:
  _target_: plyground.engines.openspiel.game.OpenSpielGame
  name: ${game}
net: null # must be set: train one with model=openspiel_mlp
architecture: null # for a net that was trained with a module of your own
backend: auto # or cpu, torch, triton
batch: null # games searched at once: 256 on torch and triton, otherwise 1
exploration: 0.4 # the bonus for a move that was searched little
rule: null # for a network with a policy head: puct, or with hidden cards gumbel
rollouts: auto # their weight in a position's value; auto: only if the network is worse
