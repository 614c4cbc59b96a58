_target_: plyground.models.optimization.constant
_partial_: true
