// Choose a game and its players, or go back to an earlier game.

import { catalogue, forGame, get, post } from "../parts/api.js";
import { pictureOf } from "../parts/spots.js";
import { address, byId, html, reporting, setOptions } from "../parts/dom.js";
import { showSaved } from "../parts/saved.js";

const OTHER = "";
const PERSON = ["", "A person at this screen", "You take turns to move."];
let games;

function chosenGame() {
  const card = byId("new-game").elements.game.value;
  return games.get(card === OTHER ? byId("other-game").value : card);
}

function showOptions() {
  const game = chosenGame();
  byId("other-game-field").hidden = game.featured;
  byId("variant-field").hidden = !game.variants.length;
  byId("count-field").hidden = !game.seat_counts.length;
  setOptions(byId("count"), (game.seat_counts.length ? game.seat_counts : [game.seat_names.length]).map((count) => [count, count]));
  setOptions(byId("engine"), opponents());
  setOptions(byId("variant"), game.variants);
  setOptions(byId("seat"), game.seat_names.map((name, seat) => [seat, name]));
  showOpponent();
  showSeats();
}

const opponents = () => [...chosenGame().engines, ...(chosenGame().allows_any_mix ? [PERSON] : [])];

/** With more than two seats, each has a choice of its own. */
function showSeats() {
  const [game, count] = [chosenGame(), Number(byId("count").value)];
  const bySeat = count > 2 && game.allows_any_mix;
  byId("players").hidden = !bySeat;
  byId("engine-field").hidden = byId("seat-field").hidden = byId("about").hidden = bySeat;
  const chosen = [...byId("players").querySelectorAll("select")].map((select) => select.value);
  byId("players").replaceChildren(...Array.from({ length: bySeat ? count : 0 }, (_, seat) => {
    const select = html("select");
    setOptions(select, opponents(), chosen[seat] ?? (seat ? undefined : PERSON[0]));
    return html("label", {}, game.seat_names[seat] ?? `Player ${seat + 1}`, select);
  }));
}

/** By seat: an engine, or null for a person. */
function players() {
  if (!byId("players").hidden) return [...byId("players").querySelectorAll("select")].map((select) => select.value || null);
  return chosenGame().seat_names.map((_, seat) => (seat === Number(byId("seat").value) ? null : byId("engine").value || null));
}

function showOpponent() {
  const [, label, about] = opponents()[byId("engine").selectedIndex];
  byId("about").replaceChildren(html("strong", {}, label), `: ${about}`);
}

function card(value, title, preview) {
  return html("label", {},
    html("input", { type: "radio", name: "game", value, class: "unseen", onchange: showOptions }),
    preview, html("span", {}, title));
}

async function drawPreview(game, preview) {
  const { position } = await post(forGame("position", game.name), {});
  const board = await post(forGame("board", game.name), { position });
  preview.replaceChildren(pictureOf(board.svg));
}

function showGames() {
  const others = [...games.values()].filter((game) => !game.featured);
  for (const game of [...games.values()].filter((each) => each.featured)) {
    const preview = html("span", { class: "preview", "aria-hidden": true }, "Loading…");
    byId("games").append(card(game.name, game.title, preview));
    reporting("page-error", () => drawPreview(game, preview));
  }
  if (others.length) {
    const titles = others.slice(0, 6).map((game) => game.title.split(" (")[0]).join(", ");
    byId("games").append(card(OTHER, "More games", html("span", { class: "preview" }, titles)));
    setOptions(byId("other-game"), others.map((game) => [game.name, game.title]));
  }
  byId("games").querySelector("input").checked = true;
  showOptions();
}

async function start() {
  const game = await post("games", {
    game: chosenGame().name,
    players: players(),
    strength: byId("strength").value,
    variant: byId("variant").value || null,
  });
  location.assign(address("/game", { key: game.key }));
}

byId("other-game").addEventListener("change", showOptions);
byId("count").addEventListener("change", showSeats);
byId("engine").addEventListener("change", showOpponent);
byId("new-game").addEventListener("submit", async (event) => {
  event.preventDefault();
  byId("start").disabled = true;
  await reporting("form-error", start);
  byId("start").disabled = false;
});

reporting("page-error", async () => {
  games = await catalogue();
  showGames();
  const saved = await get("games");
  showSaved(byId("saved-games"), { kind: "games", page: "/game", ...saved, games });
});
