_target_: plyground.data.table.source.TableData
path: ??? # CSV, gzipped CSV or Parquet
ignore: [] # columns that are neither features nor labels
keep: [] # columns that are features, although they seem to number the rows
decimal: auto # or point, comma
