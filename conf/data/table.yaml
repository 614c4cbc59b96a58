_target_: plyground.data.table.source.TableData
path: ??? # CSV, gzipped CSV or Parquet
ignore: [] # columns that are neither features nor labels
decimal: auto # or point, comma
