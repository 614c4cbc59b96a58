// Requests to the server. Each throws an Error with the server's message if it is refused.

import { address, byId } from "./dom.js";

const NO_SERVER = "the server does not answer; start it again, and nothing will be lost";

const PATIENCE_MS = { answer: 1500, search: 4000 }; // the longest search for one move takes 3 s
const waits = new Set();

/** Say why the page waits, from `delay` on and until the function that this gives is called. */
function announceWait(delay) {
  const update = () => (byId("waiting").hidden = !waits.size);
  const timer = setTimeout(() => update(waits.add(timer)), delay);
  return () => update(clearTimeout(timer), waits.delete(timer));
}

async function send(method, path, body, signal) {
  const options = { method, signal, body };
  if (body !== undefined && !(body instanceof Blob)) {
    options.headers = { "Content-Type": "application/json" };
    options.body = JSON.stringify(body);
  }
  const limit = Number(document.body.dataset.uploadLimit);
  if (body !== undefined && new Blob([options.body]).size > limit) {
    throw new Error(`larger than the limit of ${limit / 2 ** 20} MiB`);
  }
  const response = await fetch(`/api/${path}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error(NO_SERVER);
  }).finally(announceWait(PATIENCE_MS.answer));
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? `the server failed with status ${response.status}`);
}

export const get = async (path) => (await send("GET", path)).json();
export const post = async (path, body, signal) => (await send("POST", path, body, signal)).json();
export const remove = (path) => send("DELETE", path);
export const forGame = (path, game) => address(path, { game });

/** The messages of a search, as they come. Aborting `signal` cancels the search. */
export async function* stream(path, body, signal) {
  const response = await send("POST", path, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let endWait = announceWait(PATIENCE_MS.search);
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (unfinished + chunk.value).split("\n");
      unfinished = lines.pop();
      for (const message of lines.map((line) => JSON.parse(line))) {
        signal?.throwIfAborted();
        endWait();
        if (message.error) throw new Error(message.error);
        if (message.loading) endWait = announceWait(0);
        else yield message;
      }
    }
  } finally {
    endWait();
  }
}

/** What the catalogue says about each game, by its name. */
export async function catalogue() {
  return new Map((await get("catalogue")).map((game) => [game.name, game]));
}

export async function gameNamed(name) {
  const game = (await catalogue()).get(name);
  if (!game) throw new Error(`this server has no engine for ${name}`);
  return game;
}
