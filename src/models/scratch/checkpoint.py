"""The scratch trainer's checkpoint: its one array of state, in a safetensors file."""

import json
import zlib

import safetensors.numpy

from ...migrations.checkpoints import for_scratch
from ...runs.files import write_atomically
from ...runs.tracking import Tracker
from ..checkpoint import Checkpoints, History, reading, resumed
from .learner import Learner

NAME = "last.scratch"


def save(learner: Learner, files: Checkpoints, history: History) -> None:
    facts = {"steps": learner.steps, "crc32": zlib.crc32(learner.state.data)}
    metadata = {"plyground": json.dumps(files.header(history) | facts)}
    write_atomically(files.last, safetensors.numpy.save({"state": learner.state}, metadata))


def restore(learner: Learner, files: Checkpoints, tracker: Tracker) -> History:
    """Give `learner` the state of the folder's latest checkpoint, if it has one."""
    header = None
    if files.last.exists():
        with reading(files.last), safetensors.safe_open(files.last, "np") as file:
            header = json.loads(file.metadata()["plyground"])
            files.check(header)
            learner.state[:], learner.steps = file.get_tensor("state"), header["steps"]
            if zlib.crc32(learner.state.data) != header["crc32"]:
                raise ValueError("it does not match its checksum")
    older = Checkpoints(files.folder, files.data_id)
    if older.last.exists() and (not header or header["format"] == 1):
        saved = older.read()
        with reading(older.last):
            learner.steps = for_scratch(saved, [*map(learner.by_name, learner.state)])
        header = saved["plyground"]
    return resumed(header, tracker) if header else History()
