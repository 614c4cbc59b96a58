// One run: its figures as they are logged, and its report once it has finished.

import { get } from "../parts/api.js";
import { drawRunCharts } from "../parts/chart.js";
import { byId, html, localTime, query, showWarnings, table } from "../parts/dom.js";
import { keepShowing } from "../parts/polling.js";

const path = `runs/${encodeURIComponent(query().get("key"))}`;
let run;

function show(latest) {
  run = latest;
  byId("title").textContent = run.title ?? run.folder;
  byId("state").replaceChildren(
    html("span", { class: `badge ${run.state}` }, run.state),
    ` ${run.command} · ${run.folder} · begun ${localTime(run.time)}`);
  showWarnings(byId("warnings"), run.problem ? [run.problem] : []);
  drawRunCharts(byId("charts"), [run]);
  const settings = Object.entries(run.settings).map(([key, value]) => [key, JSON.stringify(value)]);
  byId("settings").replaceChildren(table(["Setting", "Value"], settings, { class: "words" }));
  byId("report").hidden = run.state !== "finished";
  if (run.state === "finished") byId("report-frame").src = byId("report-link").href = `/api/${path}/report`;
}

addEventListener("resize", () => run && drawRunCharts(byId("charts"), [run]));
keepShowing(() => get(path), show);
