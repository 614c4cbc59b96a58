// Start a review of a file, or of the saved game that the address names.

import { LOADING, catalogue, get, stream } from "../parts/api.js";
import { address, byId, query, reporting } from "../parts/dom.js";
import { showSaved } from "../parts/saved.js";

let running = new AbortController();
let queue = Promise.resolve(); // a file that comes during a review waits for its turn
let waiting = 0;

async function runReview(path, file, signal) {
  byId("progress").removeAttribute("value");
  byId("status").textContent = "Reading…";
  for await (const { loading, done, total, key } of stream(path, file, signal)) {
    if (key) return key;
    byId("status").textContent = loading ? LOADING : `Move ${done} of ${total}`;
    if (!loading) byId("progress").value = done / total;
  }
}

function review(path, file) {
  const { signal } = running;
  waiting += 1;
  byId("working").hidden = false;
  queue = queue.then(async () => {
    let key;
    await reporting("file-error", async () => (key = await runReview(path, file, signal)));
    waiting -= 1;
    byId("working").hidden = !waiting;
    if (key && !waiting) location.replace(address("/reviewed", { key }));
  });
}

async function reviewFile(file) {
  if (!file) return;
  const suffixes = [...(await catalogue()).values()].flatMap((game) => game.match_suffixes).concat(".json");
  if (suffixes.some((suffix) => file.name.toLowerCase().endsWith(suffix))) review(address("reviews/of-file", { name: file.name }), file);
  else byId("file-error").textContent = `${file.name} is no match: the name must end in one of ${suffixes.join(", ")}`;
}

byId("file").addEventListener("change", ({ target }) => reviewFile(target.files[0]));
byId("file").addEventListener("click", ({ target }) => (target.value = "")); // the same file again
byId("cancel").addEventListener("click", () => {
  running.abort();
  running = new AbortController();
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  byId("drop").classList.add("dragged-over");
});
addEventListener("dragleave", () => byId("drop").classList.remove("dragged-over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  byId("drop").classList.remove("dragged-over");
  reviewFile(event.dataTransfer.files[0]);
});

if (query().has("game")) review(`reviews/of-game/${encodeURIComponent(query().get("game"))}`);
reporting("page-error", async () => {
  const [games, saved] = await Promise.all([catalogue(), get("reviews")]);
  const kinds = [...games.values()]
    .filter((game) => game.match_suffixes.length)
    .map((game) => `${game.title} as ${game.match_suffixes.join(", ")}`);
  const limit = document.body.dataset.uploadLimit / 2 ** 20;
  byId("kinds").textContent = `${[...kinds, "a game saved here as .json"].join("; ")}. Up to ${limit} MiB.`;
  showSaved(byId("saved-reviews"), { kind: "reviews", page: "/reviewed", ...saved, games });
});
