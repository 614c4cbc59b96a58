// Choose a game and an opponent, or go back to an earlier game.

import { catalogue, forGame, get, post } from "../parts/api.js";
import { pictureOf } from "../parts/spots.js";
import { address, byId, html, reporting, setOptions } from "../parts/dom.js";
import { showSaved } from "../parts/saved.js";

const OTHER = "";
let games;

function chosenGame() {
  const card = byId("new-game").elements.game.value;
  return games.get(card === OTHER ? byId("other-game").value : card);
}

function showOptions() {
  const game = chosenGame();
  byId("other-game-field").hidden = game.featured;
  byId("variant-field").hidden = !game.variants.length;
  setOptions(byId("engine"), game.engines);
  setOptions(byId("variant"), game.variants);
  setOptions(byId("seat"), game.seat_names.map((name, seat) => [seat, name]));
  showOpponent();
}

function showOpponent() {
  const [, label, about] = chosenGame().engines[byId("engine").selectedIndex];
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
    engine: byId("engine").value,
    strength: byId("strength").value,
    seat: Number(byId("seat").value),
    variant: byId("variant").value || null,
  });
  location.assign(address("/game", { key: game.key }));
}

byId("other-game").addEventListener("change", showOptions);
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
