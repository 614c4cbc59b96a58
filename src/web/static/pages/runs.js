// The ledger and the unfinished runs, as a table to sort and filter.

import { get } from "../parts/api.js";
import { address, byId, html, localTime, showWarnings, table } from "../parts/dom.js";
import { keepShowing } from "../parts/polling.js";
import { standing } from "../parts/standing.js";

const COLUMNS = {
  compared: "Run", verdict: "Verdict", metric: "Metric", value: "Value", interval: "95% interval",
  n: "n", command: "Command", time: "Time",
};
const SORTED_BY = { value: "number", n: "count", interval: "number" };
let runs = [];
let folder;
let order = { column: "time", direction: -1 };
const ticked = new Set();

function compareRows(first, second) {
  const field = SORTED_BY[order.column] ?? order.column;
  const [a, b] = [first[field], second[field]];
  if (a == null || b == null) return (a == null) - (b == null); // empty cells come last
  return order.direction * (typeof a === "number" ? a - b : String(a).localeCompare(b));
}

function heading([column, label]) {
  const isSorted = column === order.column;
  const onclick = () => {
    order = { column, direction: isSorted ? -order.direction : 1 };
    showTable();
    byId("runs").querySelector("[aria-sort] button").focus();
  };
  const direction = order.direction > 0 ? "ascending" : "descending";
  return html("th", { scope: "col", "aria-sort": isSorted && direction }, html("button", { onclick }, label));
}

const link = (run, text) => (run.key ? html("a", { href: address("/run", { key: run.key }) }, text) : text);

function content(run, column) {
  if (column === "time") return localTime(run.time);
  if (column === "verdict" && run.state !== "finished") return html("span", { class: `badge ${run.state}` }, run.state);
  if (column !== "compared") return run[column];
  const title = run.compared ?? run.folder;
  return [
    link(run, title),
    html("small", {}, [run.compared && run.folder, !run.key && "since replaced or removed", run.overrides].filter(Boolean).join(" · ")),
  ];
}

function tickBox(run) {
  const onchange = ({ target }) => {
    if (target.checked) ticked.add(run.key);
    else ticked.delete(run.key);
    byId("compare").disabled = ticked.size < 2;
  };
  return html("input", { type: "checkbox", checked: ticked.has(run.key), onchange, "aria-label": `Compare ${run.folder}` });
}

const runRow = (run) => html("tr", {},
  html("td", {}, run.key && tickBox(run)),
  Object.keys(COLUMNS).map((column) => html("td", { class: column }, content(run, column))));

/** A sweep's runs, with a column for each key that it sweeps. */
function sweepRow(members) {
  const [{ sweep, command, time }] = members;
  const [keys, figures] = [Object.keys(sweep.values), ["verdict", "metric", "value", "interval", "n"]];
  if (order.column === "time") members.sort((first, second) => first.sweep.number - second.sweep.number);
  const cells = (run) => [
    run.key && tickBox(run), ...keys.map((key) => link(run, String(run.sweep.values[key]))), ...figures.map((column) => content(run, column)),
  ];
  return html("tr", { class: "sweep" }, html("td", { colspan: 1 + Object.keys(COLUMNS).length },
    html("strong", {}, `Sweep of ${command} over ${keys.join(", ")}`), html("span", { class: "quiet small" }, localTime(time)),
    table(["", ...keys, ...figures.map((column) => COLUMNS[column])], members.map(cells))));
}

function showRunning() {
  byId("running").replaceChildren(...runs.filter((run) => run.state === "running" && run.live).map((run) =>
    html("div", { class: "card" }, html("h2", {}, link(run, run.compared ?? run.folder)), standing(run.live))));
}

function showTable() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const matches = (run) => {
    const text = [run.command, run.compared, run.metric, run.verdict, run.state, run.folder, run.overrides, JSON.stringify(run.sweep?.values)].join(" ");
    return words.every((word) => text.toLowerCase().includes(word));
  };
  const groups = Map.groupBy(runs.filter(matches).sort(compareRows), (run) => run.sweep?.key ?? run);
  const rows = [...groups.values()].map((members) => (members[0].sweep ? sweepRow(members) : runRow(members[0])));
  const none = runs.length ? "No run matches the filter." : `There are no runs in ${folder} yet.`;
  byId("runs").replaceChildren(rows.length
    ? html("table", { class: "ledger words" },
      html("thead", {}, html("tr", {}, html("td"), Object.entries(COLUMNS).map(heading))),
      html("tbody", {}, rows))
    : html("p", {}, none));
}

byId("filter").addEventListener("input", showTable);
byId("compare").addEventListener("click", () => {
  location.assign(address("/compare", { key: [...ticked] }));
});
keepShowing(() => get("runs"), (latest) => {
  ({ runs, folder } = latest);
  showWarnings(byId("problems"), latest.problems);
  showRunning();
  showTable();
});
