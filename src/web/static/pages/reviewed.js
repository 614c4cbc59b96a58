// Step through a review. The address holds the move that is shown.

import { forGame, gameNamed, get } from "../parts/api.js";
import { Board } from "../parts/board.js";
import { drawChart } from "../parts/chart.js";
import { choicesTable, cubeTable, isError, signed, turnRow, underGameHeadings, verdict } from "../parts/choices.js";
import { address, byId, html, query, reporting, shortcuts, showWarnings, table } from "../parts/dom.js";

const SYMBOLS = { doubtful: "?!", mistake: "?", blunder: "??" };
const board = new Board(byId("board"));
let game;
let review;
let steps; // the judgements that are listed
let current = 0;

/** Seat 0's chance in %, or its value if the engine gives no chances, before each move. */
function curve() {
  const hasChances = steps.some((step) => step.chance != null);
  const height = (step) => (hasChances ? step.chance && 100 * step.chance : step.value);
  const points = steps.map((step, index) => [index + 1, height(step)]).filter(([, y]) => y != null);
  const [name, title] = [review.names[0], hasChances ? "Winning chances in %" : `Lead in ${game.unit}`];
  return { title, note: name, lines: [points], yRange: hasChances ? [0, 100] : undefined };
}

function showChart() {
  const chart = curve();
  const [points] = chart.lines;
  const heightAt = (x) => (points.findLast((point) => point[0] <= x) ?? points[0])?.[1];
  const dots = steps.flatMap((step, index) =>
    isError(step) ? [{ x: index + 1, y: heightAt(index + 1), style: step.grade }] : []);
  drawChart(byId("chart"), { ...chart, dots, cursor: current + 1, onPick: (x) => go(Math.round(x) - 1) });
}

const previousError = () => steps.findLastIndex((step, index) => index < current && isError(step));
const nextError = () => steps.findIndex((step, index) => index > current && isError(step));

function go(index) {
  current = Math.max(0, Math.min(steps.length - 1, index));
  const step = steps[current];
  history.replaceState(null, "", address("/reviewed", { key: review.key, move: current + 1 }));
  const marks = step.loss ? [step.choices[0].move, step.move] : [step.move].filter(Boolean);
  board.show(forGame("board", game.name), { position: step.position, marks, names: review.names, bottom: review.seat });
  byId("verdict").replaceChildren(verdict(game, step, review.names[step.seat]));
  byId("choices").replaceChildren(
    ...(step.choices.length ? [choicesTable(game, step.choices, null, (choice) => board.mark([choice.move]))] : []),
    ...(step.cube ? [cubeTable(game, step.cube)] : []));
  byId("analyse").href = address("/analyse", { game: game.name, position: step.position });
  byId("previous").disabled = current === 0;
  byId("next").disabled = current === steps.length - 1;
  byId("previous-error").disabled = previousError() < 0;
  byId("next-error").disabled = nextError() < 0;
  const list = byId("turns");
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = list.querySelectorAll(".turn")[current];
  row.setAttribute("aria-current", "step");
  list.scrollTop = row.offsetTop - list.clientHeight / 2;
  showChart();
}

function listRow(step, index) {
  const grade = isError(step) && html("span", { class: `grade ${step.grade}`, title: step.grade },
    `${SYMBOLS[step.grade]} ${signed(-step.loss, game.decimals)}`);
  return turnRow("button", index + 1, step, { onclick: () => go(index) }, grade);
}

byId("previous").addEventListener("click", () => go(current - 1));
byId("next").addEventListener("click", () => go(current + 1));
byId("previous-error").addEventListener("click", () => go(previousError()));
byId("next-error").addEventListener("click", () => go(nextError()));
shortcuts({
  ArrowLeft: () => byId("previous").click(),
  ArrowRight: () => byId("next").click(),
  "Shift+ArrowLeft": () => byId("previous-error").click(),
  "Shift+ArrowRight": () => byId("next-error").click(),
});

reporting("page-error", async () => {
  review = await get(`reviews/${encodeURIComponent(query().get("key"))}`);
  game = await gameNamed(review.game);
  const worthListing = (step) => step.loss || !game.unlisted_moves.includes(step.move);
  steps = review.judgements.some(worthListing) ? review.judgements.filter(worthListing) : review.judgements;
  byId("title").textContent = `${game.title}: ${review.names.join(" against ")}`;
  showWarnings(byId("warnings"), review.warnings);
  byId("turns").replaceChildren(...underGameHeadings(steps, listRow));
  byId("totals").replaceChildren(
    table(["", ...review.names], review.totals[0].map(([name], row) => [name, ...review.totals.map((own) => own[row][1])])),
    html("p", { class: "quiet" }, `Judged by ${review.judge}.`));
  go((Math.trunc(Number(query().get("move"))) || 1) - 1);
  addEventListener("resize", showChart);
});
