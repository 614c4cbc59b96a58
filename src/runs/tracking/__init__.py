"""The `logger` config group: where a run's metrics go while it runs."""

from .trackers import CsvLogger, LightningLogger, Tracker
from .wandb_tracker import WandbLogger

__all__ = ["CsvLogger", "LightningLogger", "Tracker", "WandbLogger"]
