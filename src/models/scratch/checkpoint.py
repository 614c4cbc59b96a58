"""The scratch trainer's state, as the checkpoint that Lightning would write for it."""

import json
import zlib
from importlib import metadata
from pathlib import Path

import numpy as np
import safetensors

from ..checkpoint import Checkpoints, History, reading, resumed
from . import torch_file
from .learner import Learner


def save(learner: Learner, files: Checkpoints, history: History, weight_decay: float) -> None:
    weights, means, squares = (learner.by_name(part) for part in learner.state)
    step = np.array(learner.steps, np.float32)
    moments = {
        index: {"step": step.copy(), "exp_avg": means[name], "exp_avg_sq": squares[name]}
        for index, name in enumerate(weights)
    }
    group = {"lr": history.epochs[-1]["lr"], "weight_decay": weight_decay, "params": [*moments]}
    group |= {"betas": (0.9, 0.999), "eps": 1e-8}
    inputs = {"centre": learner.centre, "typical": learner.typical[:, 0]}
    content = {
        "pytorch-lightning_version": metadata.version("lightning"),
        "epoch": len(history) - 1,
        "global_step": learner.steps,
        "state_dict": {f"net.{name}": array for name, array in (weights | inputs).items()},
        "optimizer_states": [{"state": moments, "param_groups": [group]}],
        "lr_schedulers": [],
        "callbacks": {},
        "plyground": files.header(history, finished=False),
    }
    torch_file.save(content, files.last)


def restore(learner: Learner, files: Checkpoints) -> History:
    """Give `learner` the state of the folder's checkpoint, if it has one."""
    if not files.last.exists():
        old = files.last.with_suffix(".scratch")
        return _restore_format_1(learner, files, old) if old.exists() else History()
    saved = files.read(torch_file.load)
    weights, means, squares = (learner.by_name(part) for part in learner.state)
    with reading(files.last):
        moments, learner.steps = saved["optimizer_states"][0]["state"], saved["global_step"]
        for index, name in enumerate(weights):
            weights[name][:] = saved["state_dict"][f"net.{name}"]
            means[name][:] = moments[index]["exp_avg"]
            squares[name][:] = moments[index]["exp_avg_sq"]
    return resumed(saved["plyground"])


def _restore_format_1(learner: Learner, files: Checkpoints, path: Path) -> History:
    with reading(path), safetensors.safe_open(path, "np") as file:
        header = json.loads(file.metadata()["plyground"])
        files.check(header, path)
        learner.state[:], learner.steps = file.get_tensor("state"), header["steps"]
        if zlib.crc32(learner.state.data) != header["crc32"]:
            raise ValueError("it does not match its checksum")
    return resumed(header)
