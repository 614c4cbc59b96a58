// Add files to the library, or the saved game that the address names. One match alone is opened.

import { catalogue, get, stream } from "../parts/api.js";
import { address, byId, counted, html, query, reporting } from "../parts/dom.js";
import { showSaved } from "../parts/saved.js";

const WORKERS = Number(document.body.dataset.workers);
let batch; // the files since the page was last idle

const complain = (message) => byId("file-error").append(html("p", { class: "error" }, message));

async function showLibrary() {
  const [games, saved] = await Promise.all([catalogue(), get("reviews")]);
  const kinds = [...games.values()]
    .filter((game) => game.match_suffixes.length)
    .map((game) => `${game.title} as ${game.match_suffixes.join(", ")}`);
  const limit = document.body.dataset.uploadLimit / 2 ** 20;
  byId("kinds").textContent = `${[...kinds, "a game saved here as .json"].join("; ")}. Up to ${limit} MiB a file.`;
  showSaved(byId("saved-reviews"), { kind: "reviews", page: "/reviewed", ...saved, games });
}

/** A file that fails is named, and stops no other. */
async function addOne(own, job) {
  try {
    for await (const { done, total, name, key, known, problem } of stream(job.path, job.file, own.stop.signal)) {
      if (problem) complain(`${name}: ${problem}`);
      if (key) own.found.push({ key, known });
      job.share = total ? done / total : 0;
      byId("progress").value = own.jobs.reduce((sum, each) => sum + each.share, 0) / own.jobs.length;
      byId("status").textContent = own.found.length ? `${counted(own.found.length, "match", "matches")} done` : "Judging…";
    }
  } catch (error) {
    if (error.name !== "AbortError") complain(job.file ? `${job.file.name}: ${error.message}` : error.message);
  }
  job.share = 1;
}

function finish({ found, stop }) {
  batch = undefined;
  byId("working").hidden = true;
  if (found.length === 1 && !stop.signal.aborted && !byId("file-error").textContent) {
    return location.replace(address("/reviewed", { key: found[0].key }));
  }
  const known = found.filter((match) => match.known).length;
  byId("added").textContent = `${counted(found.length - known, "match", "matches")} added${known ? `, and ${known} already in the library` : ""}.`;
  return reporting("page-error", showLibrary);
}

/** Queue a request. As many run at once as the server has workers for. */
async function add(path, file) {
  if (!batch) {
    batch = { jobs: [], found: [], running: 0, stop: new AbortController() };
    byId("file-error").textContent = byId("added").textContent = "";
    byId("progress").removeAttribute("value");
    byId("status").textContent = "Reading…";
    byId("working").hidden = false;
  }
  const own = batch;
  own.jobs.push({ path, file, share: 0 });
  if (own.running === WORKERS) return;
  own.running += 1;
  for (let job; (job = own.jobs.find((each) => !each.isBegun));) {
    job.isBegun = true;
    await addOne(own, job);
  }
  own.running -= 1;
  if (!own.running) finish(own);
}

const addFiles = (files) => [...files].forEach((file) => add(address("reviews/of-file", { name: file.name }), file));

byId("file").addEventListener("change", ({ target }) => addFiles(target.files));
byId("file").addEventListener("click", ({ target }) => (target.value = "")); // the same file again
byId("cancel").addEventListener("click", () => batch.stop.abort());
addEventListener("dragover", (event) => {
  event.preventDefault();
  byId("drop").classList.add("dragged-over");
});
addEventListener("dragleave", () => byId("drop").classList.remove("dragged-over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  byId("drop").classList.remove("dragged-over");
  addFiles(event.dataTransfer.files);
});

if (query().has("game")) add(`reviews/of-game/${encodeURIComponent(query().get("game"))}`);
reporting("page-error", showLibrary);
