// A game between people and engines. The server keeps the game; this page only shows it.

import { forGame, gameNamed, get, post, stream } from "../parts/api.js";
import { Board } from "../parts/board.js";
import { choicesTable, cubeTable, seatMark, turnRow, underGameHeadings, verdict, withRoll } from "../parts/choices.js";
import { address, byId, counted, html, markCurrent, oneAtATime, query, reporting, setOptions, shortcuts } from "../parts/dom.js";
import { pictureOf } from "../parts/spots.js";

const key = encodeURIComponent(query().get("key"));
const board = new Board(byId("board"), (move) => change("move", { move }));
let game; // from the catalogue
let saved; // the game in progress
let listed; // its turns that are worth listing, each with the count of turns `after` it
let step = null; // how many of those the board shows, while the person looks back
let bottom;
let searches = new AbortController(); // for all that this position has started

const isOurTurn = () => saved.players[saved.to_move] === null;
const isAlone = () => saved.players.filter((engine) => engine === null).length === 1;

function status() {
  const last = listed.findLast((turn) => turn.game === saved.game_number);
  if (step != null) return step ? `Looking back: after ${withRoll(listed[step - 1])}.` : "Looking back: the start.";
  if (saved.result || !isOurTurn()) return saved.result ?? "Thinking…";
  const mover = isAlone() && saved.names.length === 2 ? "They" : saved.names[last?.seat];
  const played = last && last.seat !== saved.to_move ? `${mover} played ${withRoll(last)}. ` : "";
  return played + (isAlone() ? "Your turn." : `${saved.names[saved.to_move]} to move.`);
}

/** The last scoring so far, step by step for each player. */
function showScoring() {
  const scoring = listed.slice(0, step ?? undefined).findLast((turn) => turn.scoring)?.scoring;
  byId("scoring").hidden = !scoring;
  if (!scoring) return;
  const row = ({ svg, label, points, score }) => html("tr", {},
    html("td", {}, svg && pictureOf(svg), label), html("td", {}, points < 0 ? `−${-points}` : `+${points}`), html("td", {}, score));
  byId("scoring").replaceChildren(html("h2", {}, `${scoring.title}: the scoring`), ...saved.names.map((name, seat) =>
    html("table", {},
      html("thead", {}, html("tr", {}, [name, "Points", "Score"].map((text) => html("th", {}, text)))),
      html("tbody", {}, scoring.steps.filter((each) => each.seat === seat).map(row)))));
}

/** Show the board after `count` listed turns, or as it stands if that is all of them. */
async function go(count) {
  step = count < listed.length ? Math.max(0, count) : null;
  const after = step && listed[step - 1].after;
  byId("status").textContent = status();
  byId("advice").replaceChildren();
  byId("hint").disabled = byId("resign").disabled = !isOurTurn() || step != null;
  byId("first").disabled = byId("previous").disabled = !(step ?? listed.length);
  byId("forward").disabled = byId("latest").disabled = step == null;
  markCurrent(byId("turns"), (step ?? listed.length) - 1);
  showScoring();
  const drawn = await board.show(address(`games/${key}/board`, { after }), { bottom }, isOurTurn() && step == null);
  if (drawn) byId("analyse").href = address("/analyse", { game: game.name, position: drawn.position, bottom });
}

function showResult() {
  byId("result").hidden = !saved.result;
  byId("outcome").textContent = saved.result ?? "";
  byId("score").replaceChildren(...(saved.score ?? []).map((points, seat) =>
    html("div", {}, html("strong", {}, points), html("span", {}, seatMark(saved.seat_names, seat), saved.names[seat]))));
  byId("next").hidden = !saved.has_next_game;
  byId("rematch").hidden = saved.has_next_game;
}

function show(latest) {
  saved = latest;
  if (isOurTurn() && !isAlone()) bottom = saved.to_move;
  listed = saved.turns.map((turn, index) => ({ ...turn, after: index + 1 })).filter((turn) => !game.unlisted_moves.includes(turn.move));
  byId("turns").replaceChildren(...underGameHeadings(listed, (turn, index) =>
    turnRow(saved.seat_names, index + 1, turn, () => go(index + 1))));
  byId("undo").disabled = !saved.can_undo;
  byId("review").hidden = byId("save").hidden = !saved.turns.length || saved.has_secrets;
  byId("analyse").hidden = saved.has_secrets;
  byId("save").textContent = `Save as ${saved.file_suffix}`;
  showResult();
  go(step ?? listed.length);
}

/** Run `action`. If it fails, offer to load the game again. */
async function attempt(action) {
  byId("retry").hidden = true;
  await reporting("game-error", action);
  byId("retry").hidden = !byId("game-error").textContent;
}

function cancelSearches() {
  searches.abort();
  searches = new AbortController();
  return searches.signal;
}

/** Ask for an engine's move. On a person's turn this only loads one, to save time later. */
async function requestReply(signal) {
  for await (const latest of stream(`games/${key}/reply`, undefined, signal)) {
    if (JSON.stringify(latest) !== JSON.stringify(saved)) show(latest);
  }
}

async function letEngineMove(signal) {
  while (saved.to_move != null && !isOurTurn()) await requestReply(signal);
}

async function askTutor(turn, signal) {
  const path = address(`games/${key}/verdict`, { turn, engine: byId("coach").value });
  for await (const judgement of stream(path, undefined, signal)) {
    const isRoutine = game.unlisted_moves.includes(judgement.move) && !judgement.loss;
    if (judgement.grade && !isRoutine) byId("verdict").replaceChildren(verdict(game, judgement, saved.names[judgement.seat]));
  }
}

/** Send a change of ours. The engine's answer follows, but the next change need not wait for it. */
const change = oneAtATime((kind, body = {}) => attempt(async () => {
  const signal = cancelSearches();
  byId("verdict").replaceChildren();
  const latest = await post(`games/${key}/${kind}`, { seen: saved.changes, ...body });
  step = null;
  show(latest);
  attempt(async () => {
    await letEngineMove(signal);
    if (kind === "move" && byId("tutor").checked) await askTutor(latest.turns.length - 1, signal);
  });
}));

function undo() {
  if (board.takeBack()) return;
  if (!saved.undo_erases_result || confirm("That game is over. Erase its result, and take back your last move?")) change("undo");
}

async function resign() {
  for await (const { points } of stream(`games/${key}/resignation`, undefined, searches.signal)) {
    if (confirm(`Resign this game, and give up ${counted(points, "point")}?`)) change("resign", { points });
  }
}

async function rematch() {
  location.assign(address("/game", { key: (await post(`games/${key}/rematch`)).key }));
}

async function hint() {
  byId("advice").replaceChildren(html("p", { class: "quiet" }, "Thinking…"));
  const request = { position: saved.position, engine: byId("coach").value };
  for await (const answer of stream(forGame("analysis", game.name), request, searches.signal)) {
    if (step != null) return;
    const best = answer.choices[0].move;
    const choices = choicesTable(game, answer.choices, best, (choice) => board.mark([choice.move]));
    byId("advice").replaceChildren(choices, ...(answer.cube ? [cubeTable(game, answer.cube)] : []));
    board.mark([best]);
  }
}

async function load() {
  const signal = cancelSearches();
  const latest = await get(`games/${key}`);
  game = await gameNamed(latest.game);
  bottom ??= latest.seat;
  byId("title").textContent = game.title;
  const engines = latest.names.filter((_, seat) => latest.players[seat] !== null);
  byId("opponent").textContent = engines.length ? `Against ${engines.join(", ")} (${latest.strength})` : "Between people";
  byId("resign").hidden = !game.can_resign;
  byId("flip").hidden = !game.can_flip;
  setOptions(byId("coach"), game.engines.filter(([engine]) => engine !== game.rollout_engine), byId("coach").value);
  show(latest);
  await (isOurTurn() ? requestReply(signal) : letEngineMove(signal));
}

byId("save").href = `/api/games/${key}/file`;
byId("review").href = byId("review-result").href = address("/review", { game: query().get("key") });
byId("tutor").checked = localStorage.getItem("tutor") !== "off";
byId("tutor").addEventListener("change", ({ target }) => localStorage.setItem("tutor", target.checked ? "on" : "off"));
for (const [id, action] of Object.entries({ hint, resign, rematch })) {
  byId(id).addEventListener("click", oneAtATime(() => reporting("game-error", action)));
}
byId("undo").addEventListener("click", undo);
byId("next").addEventListener("click", () => change("next"));
byId("retry").addEventListener("click", () => attempt(load));
byId("flip").addEventListener("click", () => board.turnTo((bottom = 1 - bottom)));
byId("first").addEventListener("click", () => go(0));
byId("previous").addEventListener("click", () => go((step ?? listed.length) - 1));
byId("forward").addEventListener("click", () => go(step + 1));
byId("latest").addEventListener("click", () => go(listed.length));
shortcuts({ h: "hint", u: "undo", f: "flip", ArrowLeft: "previous", ArrowRight: "forward", Home: "first", End: "latest" });
attempt(load);
