// One position's moves, ranked ever more deeply. The page's address holds the position.

import { catalogue, forGame, post, stream } from "../parts/api.js";
import { Board } from "../parts/board.js";
import { chancesText, choicesTable, cubeTable, signed, turnRow } from "../parts/choices.js";
import {
  address, byId, fillField, html, isTyped, markCurrent, oneAtATime, query, reporting, setOptions, shortcuts, showWarnings,
} from "../parts/dom.js";
import { edit } from "../parts/editor.js";

const board = new Board(byId("board"), (move) => open({ position: shown.position, move }));
let games;
let game; // of the position on the board
let shown; // that position, as the server described it
let tried; // the `steps` from the first position on, and the one that the board is `at`
let pickedMove; // the one whose row was clicked
let markedMove;
let search = new AbortController();
let opening = new AbortController();

// The longest rollout of each position is kept for as long as the tab is open.
const keptRollout = () => JSON.parse(sessionStorage.getItem(`rollout ${shown.position}`));

function chooseGame(name, engine) {
  const chosen = games.get(name);
  byId("game").value = name;
  byId("position").placeholder = chosen.position_help;
  setOptions(byId("engine"), chosen.engines.filter(([key]) => key !== chosen.rollout_engine), engine);
}

function mark(move) {
  if (move !== markedMove && move != null) board.mark([move]);
  markedMove = move;
  byId("play-move").hidden = move == null || shown.can_deal;
}

function showAnswer(answer) {
  const parts = [];
  if (answer.value != null && !answer.choices.length) {
    const chances = answer.chances ? ` · ${chancesText(answer.chances)}` : "";
    parts.push(html("p", { class: "verdict" }, `Value ${signed(answer.value, game.decimals)}${chances}`));
  }
  mark((answer.choices.find((choice) => choice.move === pickedMove) ?? answer.choices[0])?.move);
  if (answer.choices.length) {
    parts.push(choicesTable(game, answer.choices, markedMove, (choice) => mark((pickedMove = choice.move))));
  }
  if (answer.cube) parts.push(cubeTable(game, answer.cube, answer.cube_ci95));
  byId("answer").replaceChildren(...parts);
}

function effort(answer) {
  const count = (number) => number.toLocaleString("en");
  if (answer.games != null) return `Rollout of ${count(answer.games)} games`;
  const parts = [answer.depth != null && `Depth ${answer.depth}`, answer.nodes && `${count(answer.nodes)} nodes`];
  return parts.filter(Boolean).join(", ") || "Searched";
}

async function runSearch(engine) {
  search.abort();
  const own = (search = new AbortController());
  const request = { position: shown.position, engine, deepen: true };
  let reached = "Nothing searched";
  byId("status").textContent = "Searching…";
  byId("stop").hidden = false;
  const finished = await reporting("search-error", async () => {
    for await (const answer of stream(forGame("analysis", game.name), request, own.signal)) {
      const isRollout = engine === game.rollout_engine;
      const longer = isRollout && answer.games < keptRollout()?.games && keptRollout();
      if (isRollout && answer.games && !longer) sessionStorage.setItem(`rollout ${shown.position}`, JSON.stringify(answer));
      reached = effort(longer || answer);
      byId("status").textContent = longer ? `${reached}, while a new one is at ${answer.games}…` : `${reached}…`;
      showAnswer(longer || answer);
    }
  });
  if (own !== search) return;
  byId("status").textContent = `${reached}, ${finished ? "done" : "stopped"}`;
  byId("stop").hidden = true;
}

function stopSearch() {
  search.abort();
  search = new AbortController();
  byId("stop").hidden = true;
}

function remember(method) {
  const values = { game: game.name, engine: byId("engine").value, position: shown.position, bottom: shown.bottom };
  history[method](tried, "", address("/analyse", values));
}

function showTried() {
  const goTo = (at) => open({ position: tried.steps[at].position }, { known: { ...tried, at }, bottom: shown.bottom });
  byId("tried").hidden = tried.steps.length < 2;
  byId("turns").replaceChildren(...tried.steps.map((step, at) => turnRow(shown.seat_names, at || "", step, () => goTo(at))));
  markCurrent(byId("turns"), tried.at);
}

/** Show and search a position. If it is refused, the page stays as it is but for the message. */
async function open(request, { name = game.name, method = "pushState", bottom, typed, known } = {}) {
  opening.abort();
  const { signal } = (opening = new AbortController());
  const goesOn = request.move != null || request.deal;
  const accepted = await reporting("position-error", async () => {
    const described = await post(forGame("position", name), request, signal);
    shown = { ...described, bottom: bottom ?? (goesOn ? shown.bottom : described.to_move) };
  });
  if (signal.aborted) return;
  byId("position").setAttribute("aria-invalid", !accepted);
  if (!accepted) return;
  game = games.get(name);
  chooseGame(name, byId("engine").value);
  const earlier = goesOn ? tried.steps.slice(0, tried.at + 1) : [];
  const step = { label: goesOn ? "Rolled or dealt" : "The first position", ...shown.played, position: shown.position };
  tried = known ?? { steps: [...earlier, step], at: earlier.length };
  remember(method);
  fillField(byId("position"), shown.position, typed);
  showPosition(typed == null && keptRollout());
}

function showPosition(rollout) {
  pickedMove = markedMove = undefined;
  byId("editor").hidden = byId("play-move").hidden = true;
  byId("analysis").hidden = false;
  byId("answer").replaceChildren();
  byId("deal").hidden = !shown.can_deal;
  byId("play-on").hidden = Boolean(shown.result);
  byId("rollout").hidden = !game.rollout_engine || Boolean(shown.result);
  byId("edit").hidden = !game.has_editor;
  byId("flip").hidden = !game.can_flip;
  showWarnings(byId("warnings"), shown.warnings);
  showTried();
  board.show(forGame("board", game.name), { position: shown.position, bottom: shown.bottom }, true);
  if (!shown.result && !rollout) return void runSearch(byId("engine").value);
  stopSearch();
  byId("status").textContent = shown.result ?? effort(rollout);
  if (rollout) showAnswer(rollout);
}

function openEditor() {
  stopSearch();
  byId("analysis").hidden = true;
  byId("editor").hidden = false;
  edit(game.name, shown.position, shown.bottom, (position) =>
    (position ? open({ position }, { bottom: shown.bottom }) : showPosition(keptRollout())));
}

function flip() {
  board.turnTo((shown.bottom = 1 - shown.bottom));
  remember("replaceState");
}

function openTyped() {
  const typed = byId("position").value;
  const same = typed === shown?.position ? { bottom: shown.bottom, known: tried } : {};
  open({ position: typed.trim() || null }, { name: byId("game").value, typed, ...same });
}

function changeGame() {
  chooseGame(byId("game").value);
  if (isTyped(byId("position"))) openTyped();
  else open({}, { name: byId("game").value });
}

function openAddress() {
  const values = query();
  const name = values.get("game") ?? (games.has("backgammon") ? "backgammon" : [...games.keys()][0]);
  if (!games.has(name)) throw new Error(`this server has no engine for ${name}`);
  chooseGame(name, values.get("engine"));
  fillField(byId("position"), values.get("position") ?? "");
  const bottom = values.has("bottom") ? Number(values.get("bottom")) : undefined;
  open({ position: values.get("position") }, { name, method: "replaceState", bottom, known: history.state });
}

async function playOn() {
  const saved = await post("games", { game: game.name, engine: byId("engine").value, position: shown.position });
  location.assign(address("/game", { key: saved.key }));
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  openTyped();
});
byId("position").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  openTyped();
});
byId("game").addEventListener("change", changeGame);
byId("engine").addEventListener("change", openTyped);
byId("stop").addEventListener("click", () => search.abort());
byId("rollout").addEventListener("click", () => runSearch(game.rollout_engine));
byId("play-move").addEventListener("click", () => open({ position: shown.position, move: markedMove }));
byId("deal").addEventListener("click", () => open({ position: shown.position, deal: true }));
byId("play-on").addEventListener("click", oneAtATime(() => reporting("search-error", playOn)));
byId("edit").addEventListener("click", openEditor);
byId("flip").addEventListener("click", flip);
shortcuts({ f: "flip" });
addEventListener("popstate", () => reporting("page-error", openAddress));

reporting("page-error", async () => {
  games = await catalogue();
  setOptions(byId("game"), [...games.values()].map((each) => [each.name, each.title]));
  openAddress();
});
