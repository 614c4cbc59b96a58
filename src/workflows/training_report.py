"""What a training adds to its report, and the words that explain it."""

from ..data.dataset import VALIDATION_EVERY, Dataset
from ..models.checkpoint import History
from ..runs.result import Chart, Metric, Result, Series


def training_metrics(history: History) -> dict[str, Metric]:
    metrics = {name: Metric(value) for name, value in history.validation().items()}
    metrics = metrics or {"val_loss": Metric(None)}  # it stays the headline
    samples, seconds = (sum(e[key] for e in history.epochs) for key in ("samples", "seconds"))
    return metrics | {"samples_per_second": Metric(samples / seconds if seconds else None)}


def add_training(result: Result, history: History, data: Dataset | None, games: int | None) -> None:
    """Add a single training's figures to the result of its closing match."""
    result.metrics |= training_metrics(history) | (
        {"training_games": Metric(games)} if games else {}
    )
    if not history.validation():
        result.warnings.append("the last epoch was not validated, so there is no val_loss")
    learnt = f"It learnt from {games:,} games" if games else "It learnt from the table"
    learnt += f" in {len(history)} epoch{'s' * (len(history) != 1)}"
    if data:
        learnt += f": {data.training_rows:,} rows, and {data.validation_rows:,} more held out"
        learnt += f" (one game in {VALIDATION_EVERY})" if games else ""
    notes = [*(data.notes if data else ()), f"{learnt}."]
    if history.kept:
        notes.append(f"The network is that of epoch {history.kept}, which was the best.")
    result.notes[-1:-1] = notes  # after the match's reasons, and before the network's path
    result.sections.insert(0, _error_chart(history))


def _error_chart(history: History) -> Chart:
    series = []
    for label, key in (("training games", "train_loss"), ("held-out games", "val_loss")):
        losses = {epoch: e[key] for epoch, e in enumerate(history.epochs, 1) if key in e}
        if losses:
            series.append(Series(f"{label} ({key})", list(losses), list(losses.values())))
    return Chart("The network's error after each epoch", "epoch", "error", series)
