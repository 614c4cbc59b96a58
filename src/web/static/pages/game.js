// A game against an engine. The server keeps the game; this page only shows it.

import { LOADING, forGame, gameNamed, get, post, stream } from "../parts/api.js";
import { Board } from "../parts/board.js";
import { choicesTable, cubeTable, turnRow, underGameHeadings, verdict, withRoll } from "../parts/choices.js";
import { address, byId, html, oneAtATime, query, reporting, shortcuts } from "../parts/dom.js";

const key = encodeURIComponent(query().get("key"));
const board = new Board(byId("board"), (move) => change("move", { move }));
let game; // from the catalogue
let saved; // the game in progress
let searches = new AbortController(); // for all that this position has started

const isOurTurn = () => saved.to_move === saved.seat;

function setStatus(text, busy = false) {
  byId("status").textContent = text;
  byId("status").classList.toggle("busy", busy);
}

function showStatus(turns) {
  const last = turns.findLast((turn) => turn.game === saved.game_number);
  const theirs = last && last.seat !== saved.seat ? `They played ${withRoll(last)}. ` : "";
  if (saved.result) setStatus(saved.result);
  else if (isOurTurn()) setStatus(`${theirs}Your turn.`);
  else setStatus("Thinking…", true);
}

function show(latest) {
  saved = latest;
  board.show(`games/${key}/board`, { bottom: saved.seat }, isOurTurn());

  const turns = saved.turns.filter((turn) => !game.unlisted_moves.includes(turn.move));
  showStatus(turns);
  byId("turns").replaceChildren(...underGameHeadings(turns, (turn, index) => turnRow("div", index + 1, turn)));
  byId("turns").scrollTop = byId("turns").scrollHeight;
  byId("advice").replaceChildren();
  byId("hint").disabled = !isOurTurn();
  byId("undo").disabled = !saved.can_undo;
  byId("next").hidden = !saved.has_next_game;
  byId("review").hidden = byId("save").hidden = !saved.turns.length;
  byId("save").textContent = `Save as ${saved.file_suffix}`;
  byId("review").classList.toggle("primary", Boolean(saved.result) && !saved.has_next_game);
  byId("analyse").href = address("/analyse", { game: game.name, position: saved.position });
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

/** Ask for the engine's move. On our turn this only loads the engine, to save time later. */
async function requestReply(signal) {
  for await (const message of stream(`games/${key}/reply`, undefined, signal)) {
    if (message.loading && !isOurTurn()) setStatus(LOADING, true);
    if (!message.loading && JSON.stringify(message) !== JSON.stringify(saved)) show(message);
  }
}

async function letEngineMove(signal) {
  while (saved.to_move != null && !isOurTurn()) await requestReply(signal);
}

async function askTutor(turn, signal) {
  for await (const judgement of stream(`games/${key}/verdict?turn=${turn}`, undefined, signal)) {
    const isRoutine = game.unlisted_moves.includes(judgement.move) && !judgement.loss;
    if (judgement.grade && !isRoutine) byId("verdict").replaceChildren(verdict(game, judgement, "You"));
  }
}

/** Send a change of ours. The engine's answer follows, but the next change need not wait for it. */
const change = oneAtATime((kind, body = {}) => attempt(async () => {
  const signal = cancelSearches();
  byId("verdict").replaceChildren();
  show(await post(`games/${key}/${kind}`, { seen: saved.changes, ...body }));
  const ours = saved.turns.length - 1;
  attempt(async () => {
    await letEngineMove(signal);
    if (kind === "move" && byId("tutor").checked) await askTutor(ours, signal);
  });
}));

function undo() {
  if (board.reset()) return;
  if (!saved.undo_erases_result || confirm("That game is over. Erase its result, and take back your last move?")) change("undo");
}

async function hint() {
  byId("advice").replaceChildren(html("p", { class: "quiet" }, "Thinking…"));
  const request = { position: saved.position };
  for await (const answer of stream(forGame("analysis", game.name), request, searches.signal)) {
    if (answer.loading) continue;
    const best = answer.choices[0].move;
    const choices = choicesTable(game, answer.choices, best, (choice) => board.mark([choice.move]));
    byId("advice").replaceChildren(choices, ...(answer.cube ? [cubeTable(game, answer.cube)] : []));
    board.reset();
    board.mark([best]);
  }
}

async function load() {
  const signal = cancelSearches();
  const latest = await get(`games/${key}`);
  game = await gameNamed(latest.game);
  byId("title").textContent = game.title;
  byId("opponent").textContent = `Against ${latest.names[1 - latest.seat]}, ${latest.strength}`;
  show(latest);
  await (isOurTurn() ? requestReply(signal) : letEngineMove(signal));
}

byId("save").href = `/api/games/${key}/file`;
byId("review").href = address("/review", { game: query().get("key") });
byId("tutor").checked = localStorage.getItem("tutor") !== "off";
byId("tutor").addEventListener("change", ({ target }) => localStorage.setItem("tutor", target.checked ? "on" : "off"));
byId("hint").addEventListener("click", () => reporting("game-error", hint));
byId("undo").addEventListener("click", undo);
byId("next").addEventListener("click", () => change("next"));
byId("retry").addEventListener("click", () => attempt(load));
shortcuts({ h: () => byId("hint").click(), u: () => byId("undo").click() });
attempt(load);
