_target_: plyground.engines.azul.engines.AzulRandom
