defaults:
  - run
  - _self_
  - engine: azul_net
  - experiment: null
  - override logger: csv # a position or a match may be private
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

_target_: plyground.workflows.analyze.Analyze
position: null # its JSON or text, or a file of one or of one a line; - serves the line protocol; null deals one
protocol: json # what position=- speaks: json, gtp, ugi or uci
top: 5 # 0 lists every move
nodes: null
time_ms: null
match: null # backgammon matches to review: a file, folder, glob or zip file, or a list of them
player: null # whose figures to pool over those matches: a name, or a list of its spellings
library: outputs/library.sqlite # where their reviews are kept; null keeps none
recheck: false # judge their errors again, by this rollout
rollout:
  _target_: plyground.engines.backgammon.rollout.BgRollout
  games: 324
  truncate: 7
  candidates: 3
kind: null # of the errors to list and export: checker, double or take
phase: null # the same, by the kind of position, such as blitz
least: null # the same, by the least loss
annotated: null # an .sgf file to write, of one match with its analysis
anki: null # an .apkg file to write, with a card for each error
xgids: null # a text file to write, with each error's XGID
auction: null # a bridge auction to explain
dealer: null # of that auction: N, E, S or W; null is North
vulnerability: null # of that auction: None, NS, EW or All
boards: null # a PBN file, whose boards are bid and explained

hydra:
  help:
    header: |
      Draw a position and list its best moves, or serve the line protocol on stdin and stdout.

        python analyze.py engine=azul_net seed=1 time_ms=500
        python analyze.py engine=azul_classic position=examples/azul.json top=3 nodes=1000000
        python analyze.py engine=bg_net engine.ply=2 'position="4HPwATDgc/ABMA 31"'
        python analyze.py engine=bg_rollout engine.games=1296 'position="4HPwATDgc/ABMA 31"'
        python analyze.py engine=bg_net engine.ply=2 match=my_matches/ 'player="My Name"'
        python analyze.py engine=bridge_natural 'position={"hand": "AK2.QJ432.T9.765", "auction": "1NT Pass"}'
        python analyze.py engine=bridge_natural 'auction="1NT Pass 2C Pass 2H"'
        python analyze.py engine=bridge_natural boards=examples/boards.pbn
        python analyze.py engine=openspiel_mcts game=connect_four nodes=10000
        echo '{"hello": 1}' | python analyze.py engine=azul_net position=-
