defaults:
  - run
  - _self_
  - data: azul_positions
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

_target_: plyground.workflows.gendata.Gendata
table: null # csv, csv.gz or parquet: also write the rows as a table

hydra:
  help:
    header: |
      Play games and write them as training shards. games= is short for data.games=, and so on.

        python gendata.py data=azul_positions games=2000 nodes=5000 out=data/azul
        python gendata.py data=azul_positions engine@data.engine=azul_net games=500
        python gendata.py data=backgammon_distill games=2000 out=data/backgammon
        python gendata.py data=openspiel_selfplay game=connect_four games=200
