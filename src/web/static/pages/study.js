// One player's matches, pooled. The address holds the game, the player's names and the filter.

import { catalogue, get } from "../parts/api.js";
import { drawChart } from "../parts/chart.js";
import { figuresCard, gradeMark, withRoll } from "../parts/choices.js";
import { address, byId, counted, html, query, reporting, setOptions, table } from "../parts/dom.js";

const FILTERS = ["kind", "phase", "least"];
const SPLITS = { kind: "By decision", phase: "By position", score: "By score" };
const DAY = 86_400_000;
let games;
let players; // by game: each name's count of matches
let names;
let study;
let asking = 0; // only the last request's answer is shown

const dateText = (day) => new Date(day * DAY).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

function showCourse() {
  const lines = [study.course.map(([date, value]) => [Date.parse(date) / DAY, value])];
  byId("course").hidden = !study.course.length;
  drawChart(byId("course"), { title: `${study.rate_name} by date`, lines, xText: dateText, xTick: dateText, showsPoints: true });
}

function splitCard([key, shares]) {
  const rows = shares.map(({ name, decisions, rate, share }) =>
    [capitalised(name), decisions, rate, html("span", { class: "share", style: `--share: ${share}` }, `${Math.round(100 * share)}%`)]);
  return html("div", { class: "card scrolls" }, table([SPLITS[key], "Decisions", study.rate_name, "Of the loss"], rows));
}

function errorRow(game, error) {
  return html("li", {}, html("a", { class: "turn", href: address("/reviewed", { key: error.review, position: error.position }) },
    html("span", {}, withRoll(error), html("span", { class: "quiet small" }, `${error.phase} · ${error.names.join(" against ")}`)),
    gradeMark(game, error)));
}

async function show(filters = Object.fromEntries(FILTERS.map((name) => [name, byId(name).value || null]))) {
  const game = games.get(byId("game").value);
  const search = address("", { game: game.name, name: names, ...filters });
  history.replaceState(null, "", `/study${search}`);
  const asked = (asking += 1);
  const latest = await get(`study${search}`);
  if (asked !== asking) return;
  study = latest;
  const known = Object.entries(players[game.name]).map(([name, count]) => [name, `${name} (${count})`]);
  setOptions(byId("player"), known, names[0]);
  setOptions(byId("spelling"), [["", "Add a spelling…"], ...known.filter(([name]) => !names.includes(name))]);
  byId("spellings").replaceChildren(...names.slice(1).map((name) =>
    html("button", { "aria-label": `Remove ${name}`, onclick: () => choose(names.filter((other) => other !== name)) }, `${name} ✕`)));
  byId("study").hidden = false;
  byId("totals").replaceChildren(figuresCard(names[0], study.totals));
  byId("advice").textContent = study.advice;
  byId("advice").hidden = !study.advice;
  byId("splits").replaceChildren(...Object.entries(study.splits).filter(([, shares]) => shares.length > 1).map(splitCard));
  showCourse();
  byId("interval").textContent = study.has_interval ? "In brackets: 95% intervals, with the match as the unit." : "An interval needs more matches.";
  for (const key of ["kind", "phase"]) {
    const sorts = (study.splits[key] ?? []).map(({ name }) => [study.kinds[name] ?? name, capitalised(name)]);
    setOptions(byId(key), [["", "Any"], ...sorts], filters[key]);
  }
  setOptions(byId("least"), study.sizes, filters.least);
  byId("errors").replaceChildren(...study.errors.map((error) => errorRow(game, error)));
  byId("count").textContent = counted(study.count, "error") + (study.count > study.errors.length ? `, of which these are the worst ${study.errors.length}` : "");
  for (const [id, path] of [["drill", "/drill"], ["deck", "/api/study/deck"], ["positions", "/api/study/positions"]]) {
    byId(id).href = path + search;
    byId(id).hidden = !study.count;
  }
}

function choose(chosen, filters) {
  names = chosen.length ? chosen : Object.keys(players[byId("game").value]).slice(0, 1);
  return reporting("page-error", () => show(filters));
}

byId("game").addEventListener("change", () => choose([], {}));
byId("player").addEventListener("change", ({ target }) => choose([target.value], {}));
byId("spelling").addEventListener("change", ({ target }) => target.value && choose([...names, target.value]));
for (const name of FILTERS) byId(name).addEventListener("change", () => choose(names));
addEventListener("resize", () => study && showCourse());

reporting("page-error", async () => {
  [games, players] = await Promise.all([catalogue(), get("study/players")]);
  byId("chooser").hidden = !(byId("empty").hidden = Object.keys(players).length > 0);
  if (byId("chooser").hidden) return;
  setOptions(byId("game"), Object.keys(players).map((name) => [name, games.get(name).title]), query().get("game"));
  await choose(query().getAll("name"), Object.fromEntries(FILTERS.map((name) => [name, query().get(name)])));
});
