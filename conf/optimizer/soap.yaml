_target_: plyground.models.soap.Soap
_partial_: true
lr: ${model.lr}
weight_decay: ${oc.select:model.weight_decay,0.0}
