"""Checkpoints that `Trainer.fit` or the scratch trainer cannot take as they are."""

from typing import Any

import numpy as np


def for_lightning(saved: dict[str, Any], next_lr: float) -> dict[str, Any]:
    """A `last.ckpt` that has no scheduler's state, as Lightning would write it today.

    Format 1 called the net `mlp`, its loops counted lists of batches, and its optimiser holds the
    rate of the last step, in place of `next_lr`. The scratch trainer's format 2 has no loops.
    """
    header, (optimizer,) = saved["plyground"], saved["optimizer_states"]
    steps = max(int(each["step"]) for each in optimizer["state"].values())
    if header["format"] == 1:
        optimizer["param_groups"][0]["lr"] = next_lr
    weights = saved["state_dict"].items()
    return saved | {
        "state_dict": {name.replace("mlp.", "net.", 1): tensor for name, tensor in weights},
        "global_step": steps,
        "loops": loops_after(len(header["history"]), steps),
        "lr_schedulers": [{"last_epoch": steps, "lr_lambdas": [None]}],
        "plyground": header | {"format": 2, "finished": False},
    }


def loops_after(epochs: int, steps: int) -> dict[str, Any]:
    """The `loops` of a checkpoint that lies between two epochs."""

    def counted(count: int, *stages: str) -> dict[str, dict[str, int]]:
        return {span: dict.fromkeys(stages, count) for span in ("total", "current")}

    calls = dict.fromkeys(("step", "zero_grad"), counted(steps, "ready", "completed"))
    loop = {
        "epoch_progress": counted(epochs, "ready", "started", "processed", "completed"),
        "epoch_loop.automatic_optimization.optim_progress": {"optimizer": calls},
        "epoch_loop.state_dict": {"_batches_that_stepped": steps},
    }
    return {"fit_loop": loop}


def for_scratch(saved: dict[str, Any], state: list[dict[str, np.ndarray]]) -> int:
    """Copy a `last.ckpt` of format 2 to the weights and moments in `state`, and give its steps."""
    weights, means, squares = state
    moments = saved["optimizer_states"][0]["state"]
    for index, name in enumerate(weights):
        weights[name][:] = saved["state_dict"][f"net.{name}"].numpy()
        means[name][:] = moments[index]["exp_avg"].numpy()
        squares[name][:] = moments[index]["exp_avg_sq"].numpy()
    return int(saved["global_step"])


def with_one_buffer(state: dict[str, Any]) -> dict[str, Any]:
    """A replay buffer's state. The device's had a key of its own, and no names for its columns."""
    parts = state.get("device_buffer", ())
    return {"buffer": [{"boards": boards, "targets": targets} for boards, targets in parts]} | state
