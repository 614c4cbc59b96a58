// One run: its figures as they are logged, and its report once it has finished.

import { get } from "../parts/api.js";
import { drawRunCharts } from "../parts/chart.js";
import { byId, html, localTime, query, showWarnings, table } from "../parts/dom.js";
import { keepShowing } from "../parts/polling.js";
import { standing } from "../parts/standing.js";

const path = `runs/${encodeURIComponent(query().get("key"))}`;
let run;

function show(latest) {
  run = latest;
  byId("title").textContent = run.compared ?? run.folder;
  byId("state").replaceChildren(
    html("span", { class: `badge ${run.state}` }, run.state),
    ` ${run.command} · ${run.folder} · begun ${localTime(run.time)}`);
  showWarnings(byId("warnings"), run.problem ? [run.problem] : []);
  drawRunCharts(byId("charts"), [run]);
  const settings = Object.entries(run.settings).map(([key, value]) => [key, JSON.stringify(value)]);
  byId("settings").replaceChildren(table(["Setting", "Value"], settings, { class: "words" }));
  byId("standing").hidden = !run.live;
  if (run.live) byId("standing").replaceChildren(html("h2", {}, run.state === "running" ? "So far" : "When last seen"), standing(run.live));
  byId("ended").hidden = !["failed", "stopped"].includes(run.state);
  byId("error").textContent = run.error ?? "";
  byId("traceback").textContent = run.traceback;
  byId("traceback").parentNode.hidden = !run.traceback;
  byId("resume").textContent = run.resume ?? `the same command, with out=${run.folder} under the runs folder`;
  byId("report").hidden = !run.has_report;
  if (run.has_report) byId("report-frame").src = byId("report-link").href = `/api/${path}/report`;
}

addEventListener("resize", () => run && drawRunCharts(byId("charts"), [run]));
keepShowing(() => get(path), show);
