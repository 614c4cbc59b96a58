_target_: plyground.runs.tracking.CsvLogger
