"""The analyze command, which needs no run folder when it serves the line protocol."""

from dataclasses import replace
from typing import Any

from ..runs.lifecycle import Experiment, Options, conduct
from ..runs.run import Run
from ..workflows.analyze import Analyze
from .launch import launch


def analyze(arguments: list[str]) -> None:
    launch("analyze", arguments, _conduct)


def _conduct(
    command: str, job: Analyze, options: Options, config: dict[str, Any], experiment: Experiment
) -> None:
    if job.serves and options.out is None:
        job.run(Run(experiment.seed if options.seed is None else options.seed))
    else:
        conduct(command, job, replace(options, ledger=None), config, experiment)
