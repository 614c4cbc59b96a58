"""Which models, optimisers and schedulers the scratch trainer can stand in for."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...errors import UserError
from ...settings import unwrapped
from ..margin import MarginModel
from ..model import Model
from ..optimization import adamw, constant, cosine
from ..trainer import cannot_honour

_SHAPE_THE_MODULE = ("module", "build_module", "build_net", "default_optimizer")


def equivalent_model(
    model: Model, optimizer: Callable[..., Any] | None, scheduler: Callable[..., Any] | None
) -> MarginModel:
    """The model whose own settings say what `optimizer` and `scheduler` do, if there is one."""
    if not isinstance(model, MarginModel) or model.architecture is not None:
        raise UserError(f"trainer=scratch cannot train {model.name}; use trainer=lightning")
    for method in _SHAPE_THE_MODULE:
        if getattr(type(model), method) is not getattr(MarginModel, method):
            raise cannot_honour(f"{type(model).__name__}.{method}, which may change the loss")
    changes: dict[str, Any] = {}
    if optimizer:
        kind, keywords = unwrapped(optimizer)
        if kind is not adamw() or keywords.keys() - {"lr", "weight_decay"}:
            raise cannot_honour("this optimizer: it has AdamW alone, with lr and weight_decay")
        changes |= keywords
    if scheduler:
        kind, keywords = unwrapped(scheduler)
        if kind not in (cosine, constant) or keywords.keys() - {"final_lr_ratio"}:
            raise cannot_honour("this scheduler: it has cosine and constant, with no warm-up")
        changes |= {"final_lr_ratio": 1.0} if kind is constant else keywords
    return replace(model, **changes) if changes else model
