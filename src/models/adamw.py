"""AdamW for a small network on a CPU, where torch's bookkeeping takes longer than its kernel."""

from typing import Any

import torch


class LeanAdamW(torch.optim.AdamW):
    """The kernel, state and results of `AdamW(fused=True)`, with its default options."""

    def __init__(self, parameters: Any, lr: float = 1e-3, weight_decay: float = 1e-2) -> None:
        super().__init__(parameters, lr, weight_decay=weight_decay, fused=True)

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Torch's own spends most of its time on telling the profiler."""
        if not set_to_none:
            return super().zero_grad(set_to_none)
        for group in self.param_groups:
            for parameter in group["params"]:
                parameter.grad = None

    def step(self, closure: Any = None) -> Any:
        if self._optimizer_step_pre_hooks or self._optimizer_step_post_hooks:
            return self.profile_hook_step(LeanAdamW._step)(self, closure)
        return self._step(closure)

    step.hooked = True  # type: ignore[attr-defined]  # or torch would wrap it for its profiler

    def _step(self, closure: Any) -> Any:
        loss = closure() if closure else None
        for group in self.param_groups:
            tensors: tuple[Any, ...] = [], [], [], [], [], []  # from the parameters to the steps
            self._init_group(group, *tensors)
            if steps := tensors[-1]:
                options = {name: group[name] for name in ("lr", "weight_decay", "eps")}
                options["beta1"], options["beta2"] = group["betas"]
                with torch.no_grad():
                    torch._foreach_add_(steps, 1)
                    torch._fused_adamw_(*tensors, amsgrad=False, maximize=False, **options)
        return loss
