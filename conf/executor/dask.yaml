_target_: plyground.runs.cluster.DaskPool
address: ??? # the scheduler's: tcp://HOST:8786
timeout_s: 30 # for the scheduler and its first worker
