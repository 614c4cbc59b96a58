"""The analyze command: a position, the line protocol, or the job that one of its keys asks for."""

from dataclasses import replace
from typing import Any

from omegaconf import DictConfig, OmegaConf

from ..errors import UserError
from ..runs.lifecycle import OPTION_KEYS, Experiment, Options, run_job
from ..runs.result import Result
from ..runs.run import Job, Run
from ..workflows.analyze import Analyze
from .launch import launch
from .overrides import declared_types


def analyze(arguments: list[str]) -> None:
    launch("analyze", arguments, _run, choose_job)


def choose_job(config: DictConfig) -> DictConfig:
    """The config of the job in `jobs` whose key is set, or else of a position's analysis."""
    values: Any = OmegaConf.to_container(config)
    jobs, defaults = values.pop("jobs"), {"top": 5}
    chosen = next((key for key in jobs if values[key] is not None), None)
    if chosen:
        values["_target_"] = jobs[chosen]
    target = OmegaConf.create({"_target_": values["_target_"]})
    for key, value in list(values.items()):
        if key in (*OPTION_KEYS, "game", "_target_") or declared_types(target, key):
            continue
        if value == defaults.get(key):
            del values[key]
        elif chosen:
            raise UserError(f"{key} cannot be used together with {chosen}")
    return OmegaConf.create(values)


def _run(
    command: str, job: Job, options: Options, config: dict[str, Any], experiment: Experiment
) -> Result:
    if isinstance(job, Analyze) and job.serves and options.out is None:  # it needs no folder
        return job.run(Run(experiment.seed if options.seed is None else options.seed))
    return run_job(command, job, replace(options, ledger=None), config, experiment)
