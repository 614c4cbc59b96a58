// A player's own errors, as problems. The address holds the same filter as the study's.

import { forGame, gameNamed, get, stream } from "../parts/api.js";
import { Board } from "../parts/board.js";
import { showJudgement } from "../parts/choices.js";
import { address, byId, oneAtATime, query, reporting, shortcuts } from "../parts/dom.js";

const path = `study/drill${location.search}`;
const board = new Board(byId("board"), (move) => reporting("drill-error", () => answer(move)));
let game;
let problem;

function showBoard(marks, playable) {
  const { position, names, seat } = problem;
  board.show(forGame("board", game.name), { position, names, marks, bottom: seat }, playable);
}

async function answer(move) {
  for await (const judgement of stream(path, { problem: problem.key, move })) {
    const ending = judgement.is_error ? "Not yet: this one comes back soon." : "Right.";
    byId("status").textContent = `${ending} In the match you played ${judgement.in_the_match}.`;
    showBoard(showJudgement(game, { ...judgement, luck: null }, "You", board), false);
    byId("analyse").href = address("/analyse", { game: game.name, position: problem.position });
    byId("next").hidden = byId("analyse").hidden = false;
  }
}

async function next() {
  game ??= await gameNamed(query().get("game"));
  const { counts, ...latest } = await get(path);
  ({ problem } = latest);
  byId("counts").textContent = `${counts.due} due, ${counts.new} new, ${counts.later} for later`;
  byId("status").textContent = problem ? `${problem.names[problem.seat]} to play. What is best?` : "Nothing is due now. Come back later.";
  for (const id of ["verdict", "choices", "legend"]) byId(id).replaceChildren();
  byId("next").hidden = byId("analyse").hidden = true;
  byId("board").hidden = !problem;
  if (problem) showBoard([], true);
}

byId("back").href = `/study${location.search}`;
byId("next").addEventListener("click", oneAtATime(() => reporting("page-error", next)));
shortcuts({ n: "next" });
reporting("page-error", next);
