"""report.json for scripts, and a self-contained report.html for people."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import yaml

from .console import cell
from .files import write_atomically, write_json
from .folder import Manifest
from .glossary import in_words, metrics_table
from .result import Chart, HeatMap, Histogram, Intervals, Picture, Result, Section, Table
from .versions import library_versions

FORMAT = 1


def write_report(folder: Path, manifest: Manifest, config: dict[str, Any], result: Result) -> None:
    report = {
        "format": FORMAT,
        "id": manifest.id,
        "command": manifest.command,
        "title": result.title,
        "seed": manifest.seed,
        "config": config,
        "versions": library_versions() | {"code": manifest.code[-1], "scorer": result.scorer},
        "inputs": manifest.inputs,
        "metrics": {name: metric.to_json() for name, metric in result.metrics.items()},
        "engines": result.engines,
        "verdict": result.verdict,
        "notes": result.notes,
        "warnings": result.warnings,
        "extended": bool(manifest.extended),
        "code_changed": len(manifest.code) > 1,
        "details": result.details,
    }
    write_json(folder / "report.json", report)
    write_page(folder / "report.html", result.title, _sections(result), report)


def _sections(result: Result) -> list[Section]:
    sections = [metrics_table(result.metrics), *result.sections]
    if result.engines:
        fields = list(dict.fromkeys(key for engine in result.engines.values() for key in engine))
        engines = [(role, *map(e.get, fields)) for role, e in result.engines.items()]
        sections.append(Table("Engines", ("", *fields), engines))
    return sections


def write_page(
    path: Path, title: str, sections: Sequence[Section], report: dict[str, Any] | None = None
) -> None:
    """A self-contained page of `sections`, with the verdict and settings of a run's `report`."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    pages.filters.update(cell=cell, in_words=in_words, image=_image)
    settings = report and yaml.safe_dump(report["config"], sort_keys=False, allow_unicode=True)
    template = pages.get_template("report.html.jinja")
    page = template.render(title=title, report=report, sections=sections, settings=settings)
    write_atomically(path, page)


def _image(section: Chart | Histogram | Intervals | HeatMap | Picture) -> str:
    if isinstance(section, Picture):
        content = section.svg.encode()
    else:
        from .charts import svg  # matplotlib takes half a second to import

        content = svg(section)
    return f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"
