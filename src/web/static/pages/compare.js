// Two runs side by side: the settings in which they differ, their results and their curves.

import { get } from "../parts/api.js";
import { drawRunCharts } from "../parts/chart.js";
import { address, byId, html, query, showWarnings, table } from "../parts/dom.js";
import { keepShowing } from "../parts/polling.js";

let runs;

/** A row for each name that either run has in `field`. */
function rowsOf(field, textOf) {
  const names = new Set(runs.flatMap((run) => Object.keys(run[field] ?? {})));
  const cell = (run, name) => (name in (run[field] ?? {}) ? textOf(run[field][name]) : "–");
  return [...names].map((name) => [name, ...runs.map((run) => cell(run, name))]);
}

function show(latest) {
  runs = latest;
  const header = (first) => [first, ...runs.map((run, index) =>
    html("a", { class: `series-${index}`, href: address("/run", { key: run.key }) }, `${["━", "┅"][index]} ${run.folder}`))];
  const differences = rowsOf("settings", JSON.stringify).filter(([, first, second]) => first !== second);
  byId("differences").replaceChildren(
    differences.length ? table(header("Setting"), differences, { class: "words" }) : html("p", {}, "None."));
  const results = rowsOf("metrics", ({ value, interval }) => (interval ? `${value} (${interval})` : value));
  results.unshift(["verdict", ...runs.map((run) => run.verdict ?? run.state)]);
  byId("results").replaceChildren(table(header("With its 95% interval"), results, { class: "words" }));
  const [first, second] = runs.map((run) => run.scorer);
  const unlike = first && second && first !== second;
  showWarnings(byId("warnings"), unlike ? [`The scorers are ${first} and ${second}, so the figures do not compare.`] : []);
  drawRunCharts(byId("charts"), runs);
}

addEventListener("resize", () => runs && drawRunCharts(byId("charts"), runs));
keepShowing(() => Promise.all(["a", "b"].map((side) => get(`runs/${encodeURIComponent(query().get(side))}`))), show);
