_target_: plyground.runs.executor.LocalPool
