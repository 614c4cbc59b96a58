_target_: torch.optim.SGD
_partial_: true
lr: ${model.lr}
weight_decay: ${oc.select:model.weight_decay,0.0}
momentum: 0.9
