// The ledger and the unfinished runs, as a table to sort and filter.

import { get } from "../parts/api.js";
import { address, byId, html, localTime, showWarnings } from "../parts/dom.js";
import { keepShowing } from "../parts/polling.js";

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

function content(run, column) {
  if (column === "time") return localTime(run.time);
  if (column === "verdict" && run.state !== "finished") return html("span", { class: `badge ${run.state}` }, run.state);
  if (column !== "compared") return run[column];
  const title = run.compared ?? run.folder;
  return [
    run.key ? html("a", { href: address("/run", { key: run.key }) }, title) : title,
    html("small", {}, [run.compared && run.folder, run.overrides].filter(Boolean).join(" · ")),
  ];
}

function tickBox(run) {
  const onchange = ({ target }) => {
    if (target.checked) ticked.add(run.key);
    else ticked.delete(run.key);
    byId("compare").disabled = ticked.size !== 2;
  };
  return html("input", { type: "checkbox", checked: ticked.has(run.key), onchange, "aria-label": `Compare ${run.folder}` });
}

function showTable() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const matches = (run) => {
    const text = [run.command, run.compared, run.metric, run.verdict, run.state, run.folder, run.overrides].join(" ");
    return words.every((word) => text.toLowerCase().includes(word));
  };
  const rows = runs.filter(matches).sort(compareRows).map((run) => html("tr", {},
    html("td", {}, run.key && tickBox(run)),
    Object.keys(COLUMNS).map((column) => html("td", { class: column }, content(run, column)))));
  const none = runs.length ? "No run matches the filter." : `There are no runs in ${folder} yet.`;
  byId("runs").replaceChildren(rows.length
    ? html("table", { class: "ledger words" },
      html("thead", {}, html("tr", {}, html("td"), Object.entries(COLUMNS).map(heading))),
      html("tbody", {}, rows))
    : html("p", {}, none));
}

byId("filter").addEventListener("input", showTable);
byId("compare").addEventListener("click", () => {
  const [a, b] = ticked;
  location.assign(address("/compare", { a, b }));
});
keepShowing(() => get("runs"), (latest) => {
  ({ runs, folder } = latest);
  showWarnings(byId("problems"), latest.problems);
  showTable();
});
