// Runs side by side: the settings in which they differ, their results and their curves.

import { get } from "../parts/api.js";
import { drawRunCharts, seriesStyle } from "../parts/chart.js";
import { address, byId, html, query, showWarnings, table } from "../parts/dom.js";
import { keepShowing } from "../parts/polling.js";

let runs;

/** A row for each name that any run has in `field`. */
function rowsOf(field, textOf) {
  const names = new Set(runs.flatMap((run) => Object.keys(run[field] ?? {})));
  const cell = (run, name) => (name in (run[field] ?? {}) ? textOf(run[field][name]) : "–");
  return [...names].map((name) => [name, ...runs.map((run) => cell(run, name))]);
}

function show(latest) {
  runs = latest;
  const header = (first) => [first, ...runs.map((run, index) =>
    html("a", { class: seriesStyle(index), href: address("/run", { key: run.key }) }, `${seriesStyle(index).includes("dashed") ? "┅" : "━"} ${run.folder}`))];
  const differences = rowsOf("settings", JSON.stringify).filter(([, ...values]) => new Set(values).size > 1);
  byId("differences").replaceChildren(
    differences.length ? table(header("Setting"), differences, { class: "words" }) : html("p", {}, "None."));
  const results = rowsOf("metrics", ({ value, interval }) => (interval ? `${value} (${interval})` : value));
  results.unshift(["verdict", ...runs.map((run) => run.verdict ?? run.state)]);
  byId("results").replaceChildren(table(header("With its 95% interval"), results, { class: "words" }));
  const scorers = [...new Set(runs.map((run) => run.scorer).filter(Boolean))];
  showWarnings(byId("warnings"), scorers.length > 1 ? [`The scorers are ${scorers.join(" and ")}, so the figures do not compare.`] : []);
  drawRunCharts(byId("charts"), runs);
}

addEventListener("resize", () => runs && drawRunCharts(byId("charts"), runs));
keepShowing(() => Promise.all([...query().values()].map((key) => get(`runs/${encodeURIComponent(key)}`))), show);
