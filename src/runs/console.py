"""The terminal: progress and logs on stderr, results on stdout."""

import datetime
import logging
import logging.handlers
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import rich.box
import rich.table
from rich.console import Console
from rich.text import Text

from .glossary import in_words, metrics_table
from .result import Drawing, Result, Table, number

log = logging.getLogger("plyground")
_SECONDS_BETWEEN_LINES = 10
_FIGURE = re.compile(r"|–|[+-]?[\d,.]+%?( to [+-]?[\d,.]+%?)?")  # a number or an interval
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with escape codes and broken characters spelt out, safe to send to a terminal."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a progress bar swaps stderr so that lines appear above it.
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(printable(prefix + record.getMessage()), file=sys.stderr, flush=True)


def show_logs() -> None:
    log.handlers, log.propagate = [_Handler()], False
    log.setLevel(logging.INFO)


@contextmanager
def logs_unless_refused(keep: bool = True) -> Iterator[None]:
    """Hold back what is logged inside, and drop it on an error, so that the error stands alone."""
    held, handlers = logging.handlers.BufferingHandler(10**6), log.handlers
    log.handlers = [held]
    try:
        yield
    finally:
        log.handlers = handlers
    for record in held.buffer if keep else ():
        for handler in handlers:
            handler.handle(record)


@contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[Callable[..., None]]:
    """Gives `advance(units=1, note="")`: a bar on a terminal, and a line now and then elsewhere."""
    from rich import progress as bars  # slow to import, and one analysis needs none

    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(bar_width=20),
        bars.TextColumn("{task.fields[status]}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        redirect_stdout=False,
    )
    task = bar.add_task(label, total=total, completed=done, status="starting")
    live = sys.stderr.isatty() and log.isEnabledFor(logging.INFO)
    interval = 0.1 if live else _SECONDS_BETWEEN_LINES
    first, began, latest = done, time.monotonic(), ""
    shown, shown_done, warm = began, done, False

    def show() -> None:
        nonlocal shown, shown_done
        shown, shown_done = time.monotonic(), done
        rate = (done - first) / max(shown - began, 1e-9)
        left = datetime.timedelta(seconds=round(max(0, total - done) / rate))
        status = f"{done:,}/{total:,}  {number(rate)}/s  {left} left  {printable(latest)}".rstrip()
        if live:
            bar.update(task, completed=done, status=status, refresh=True)
        else:
            log.info(f"{label} {status}")

    def advance(units: int = 1, note: str = "") -> None:
        nonlocal done, latest, first, began, shown, warm
        done, latest = done + units, note or latest
        if not warm and done < total:  # starting workers and compiling say nothing of the rate
            first, began, shown, warm = done, time.monotonic(), time.monotonic(), True
        if done > first and time.monotonic() - shown >= interval:
            show()

    if live:
        bar.start()
    try:
        yield advance
    finally:
        if done > max(first, shown_done):
            show()
        if live:
            bar.stop()


def cell(value: str | float | None) -> str:
    return value if isinstance(value, str) else number(value)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str | float | None]]) -> None:
    table = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, name in enumerate(header):
        numeric = all(_FIGURE.fullmatch(cell(row[column])) for row in rows)
        table.add_column(
            Text(printable(name)),
            justify="right" if numeric else "left",
            overflow="fold",
            no_wrap="meaning" in header[column + 1 :],  # a narrow terminal wraps that alone
        )
    for row in rows:
        table.add_row(*(Text(printable(cell(value))) for value in row))
    console = Console(width=None if sys.stdout.isatty() else 1000)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()), flush=True)


def print_result(result: Result) -> None:
    """The short form of a result; report.html has the rest."""
    print(printable(result.title))
    for section in result.sections:
        if isinstance(section, Drawing) and section.printed:
            print(f"\n{printable(section.text)}")
        elif isinstance(section, Table) and section.printed:
            print()
            print_table(section.header, section.rows)
    print()
    names = result.metrics if result.printed_metrics is None else result.printed_metrics
    if names:
        table = metrics_table({name: result.metrics[name] for name in names})
        print_table(table.header, table.rows)
    verdict = ", that is, ".join(filter(None, (result.verdict, in_words(result.verdict))))
    closing = [f"Verdict: {verdict}"] if verdict else []
    closing += result.notes + [f"Warning: {warning}" for warning in result.warnings]
    if closing:
        print("", *map(printable, closing), sep="\n", flush=True)
