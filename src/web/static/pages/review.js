// Start a review of a file, or of the saved game that the address names.

import { LOADING, catalogue, get, stream } from "../parts/api.js";
import { address, byId, query, reporting } from "../parts/dom.js";
import { showSaved } from "../parts/saved.js";

let running = new AbortController();

async function review(path, file) {
  running.abort();
  const own = (running = new AbortController());
  byId("working").hidden = false;
  byId("progress").removeAttribute("value");
  byId("status").textContent = "Reading…";
  await reporting("file-error", async () => {
    for await (const { loading, done, total, key } of stream(path, file, own.signal)) {
      if (key) return location.replace(address("/reviewed", { key }));
      byId("status").textContent = loading ? LOADING : `Move ${done} of ${total}`;
      if (!loading) byId("progress").value = done / total;
    }
  });
  if (own === running) byId("working").hidden = true;
}

function reviewFile(file) {
  if (file) review(address("reviews/of-file", { name: file.name }), file);
}

byId("file").addEventListener("change", ({ target }) => reviewFile(target.files[0]));
byId("file").addEventListener("click", ({ target }) => (target.value = "")); // the same file again
byId("cancel").addEventListener("click", () => running.abort());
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
  showSaved(byId("saved-reviews"), { kind: "reviews", page: "/reviewed", items: saved.reviews, problems: saved.problems, games });
});
