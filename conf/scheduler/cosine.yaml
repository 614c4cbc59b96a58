_target_: plyground.models.optimization.cosine
_partial_: true
final_lr_ratio: ${oc.select:model.final_lr_ratio,0.1}
