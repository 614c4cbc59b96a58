_target_: plyground.engines.azul.engines.AzulNet
net: null # the shipped network
backend: auto
depth: null # the most moves to look ahead
table_mb: 4
