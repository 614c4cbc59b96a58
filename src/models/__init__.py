"""Networks under training: their settings, LightningModules, optimisers and callbacks."""
