_target_: plyground.engines.azul.engines.AzulNet
net: null # the shipped network
backend: auto # or cpu, torch, triton
batch: null # games searched at once: 256 for torch and triton, otherwise 1
depth: null # the most moves to look ahead
table_mb: 4
