// Step through a review, from its worst error on. The address holds the move that is shown.

import { forGame, gameNamed, get, stream } from "../parts/api.js";
import { Board } from "../parts/board.js";
import { drawChart } from "../parts/chart.js";
import { figuresCard, gradeMark, isError, seatMark, showJudgement, turnRow, underGameHeadings } from "../parts/choices.js";
import { address, byId, html, markCurrent, query, reporting, setOptions, shortcuts, showWarnings } from "../parts/dom.js";

const path = `reviews/${encodeURIComponent(query().get("key"))}`;
const board = new Board(byId("board"));
let game;
let review;
let steps; // the judgements that are listed
let errors; // the indices of the chosen player's errors among them, worst first
let current = 0;
let bottom;
let rechecking;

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
  byId("chart").hidden = !points.length;
  const heightAt = (x) => (points.findLast((point) => point[0] <= x) ?? points[0])?.[1];
  const dots = errors.map((index) => ({ x: index + 1, y: heightAt(index + 1), style: steps[index].grade }));
  const xText = (x) => `Move ${x}`;
  drawChart(byId("chart"), { ...chart, dots, xText, cursor: current + 1, onPick: (x) => go(Math.round(x) - 1) });
}

const previousError = () => Math.max(...errors.filter((index) => index < current));
const nextError = () => Math.min(...errors.filter((index) => index > current));

function go(index) {
  current = Math.max(0, Math.min(steps.length - 1, index));
  const step = steps[current];
  history.replaceState(null, "", address("/reviewed", { key: review.key, move: current + 1 }));
  const marks = showJudgement(game, step, review.names[step.seat], board);
  board.show(forGame("board", game.name), { position: step.position, marks, names: review.names, bottom });
  byId("analyse").href = address("/analyse", { game: game.name, position: step.position, bottom });
  byId("previous").disabled = current === 0;
  byId("next").disabled = current === steps.length - 1;
  byId("previous-error").disabled = !Number.isFinite(previousError());
  byId("next-error").disabled = !Number.isFinite(nextError());
  markCurrent(byId("turns"), current);
  markCurrent(byId("errors"), errors.indexOf(current));
  showChart();
}

const listRow = (step, index) => turnRow(review.seat_names, index + 1, step, () => go(index), gradeMark(game, step));

function showErrors() {
  const isChosen = (step) => isError(step) && ["", String(step.seat)].includes(byId("player").value);
  errors = [...steps.keys()].filter((index) => isChosen(steps[index])).sort((a, b) => steps[b].loss - steps[a].loss);
  byId("errors").replaceChildren(...errors.map((index) => listRow(steps[index], index)));
  if (!errors.length) byId("errors").append(html("li", { class: "quiet" }, "None."));
}

async function load() {
  review = await get(path);
  game = await gameNamed(review.game);
  bottom ??= review.seat;
  const worthListing = (step) => step.loss || isError(step) || !game.unlisted_moves.includes(step.move);
  steps = review.judgements.some(worthListing) ? review.judgements.filter(worthListing) : review.judgements;
  const linked = steps.findIndex((step) => isError(step) && step.position === query().get("position"));
  byId("title").textContent = `${game.title}: ${review.names.join(" against ")}`;
  byId("totals").replaceChildren(...review.totals.map((figures, seat) =>
    figuresCard([seatMark(review.seat_names, seat), review.names[seat]], figures)));
  showWarnings(byId("warnings"), review.warnings);
  setOptions(byId("player"), [["", "All players"], ...review.names.map((name, seat) => [String(seat), name])], byId("player").value);
  byId("turns").replaceChildren(...underGameHeadings(steps, listRow));
  byId("judge").textContent = `Judged by ${review.judge}.`;
  byId("flip").hidden = !game.can_flip;
  byId("recheck").hidden = !review.can_recheck;
  byId("annotated").hidden = !review.can_annotate;
  showErrors();
  go(query().has("move") ? (Math.trunc(Number(query().get("move"))) || 1) - 1 : linked >= 0 ? linked : errors[0] ?? 0);
}

async function recheck() {
  rechecking = new AbortController();
  byId("recheck").disabled = true;
  byId("working").hidden = false;
  await reporting("recheck-error", async () => {
    for await (const { done, total } of stream(`${path}/recheck`, undefined, rechecking.signal)) {
      byId("status").textContent = `${done} of ${total}`;
      byId("progress").value = done / (total || 1);
    }
  });
  byId("recheck").disabled = false;
  byId("working").hidden = true;
  await reporting("page-error", load);
}

byId("annotated").href = `/api/${path}/annotated`;
byId("previous").addEventListener("click", () => go(current - 1));
byId("next").addEventListener("click", () => go(current + 1));
byId("previous-error").addEventListener("click", () => go(previousError()));
byId("next-error").addEventListener("click", () => go(nextError()));
byId("flip").addEventListener("click", () => {
  bottom = 1 - bottom;
  go(current);
});
byId("recheck").addEventListener("click", recheck);
byId("cancel").addEventListener("click", () => rechecking.abort());
byId("player").addEventListener("change", () => {
  showErrors();
  go(errors[0] ?? current);
});
shortcuts({ ArrowLeft: "previous", ArrowRight: "next", "Shift+ArrowLeft": "previous-error", "Shift+ArrowRight": "next-error", f: "flip" });
addEventListener("resize", () => review && showChart());
reporting("page-error", load);
