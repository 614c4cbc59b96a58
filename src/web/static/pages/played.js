// Step through a played board, call by call and card by card, with what each cost. The address holds the board.

import { post } from "../parts/api.js";
import { SEATS, auctionTable, felt, moveText, signed, tricksWon, vulnerable } from "../parts/bridge.js";
import { byId, counted, html, query, reporting, shortcuts, showWarnings } from "../parts/dom.js";

let board;
let steps = []; // the calls and then the cards
let current = 0;

const seatOf = (step) => "NESW".indexOf(step.seat);
const isCostly = (step) => step.imps > 0 || step.tricks > 0;
const grade = (step) => (step.imps >= 6 ? "blunder" : step.imps >= 2 ? "mistake" : isCostly(step) ? "doubtful" : "good");
const cost = (step) => [step.tricks && counted(step.tricks, "trick"), counted(step.imps, "IMP")].filter(Boolean).join(", ");
const errorAfter = () => steps.findIndex((step, index) => index > current && isCostly(step));
const errorBefore = () => steps.findLastIndex((step, index) => index < current && isCostly(step));

function verdict(step) {
  const words = step.imps == null ? "Not judged, after a revoke." : isCostly(step) ? `It cost ${cost(step)}.` : "It cost nothing.";
  return html("div", { class: `verdict ${grade(step)}` },
    html("strong", {}, step.card ? `Trick ${step.trick}, ` : "", `${step.player}: `, moveText(step.card ?? step.call)),
    html("div", {}, words),
    step.better.length ? html("div", {}, "Better: ", step.better.flatMap((move) => [...moveText(move), " "])) : null);
}

function go(index) {
  current = Math.max(0, Math.min(steps.length - 1, index));
  const step = steps[current];
  const holder = (card) => board.hands.findIndex((hand) => hand.includes(card));
  const cards = steps.slice(board.calls.length, current + 1).map(({ card }) => [holder(card), card]);
  const facts = [board.contract, vulnerable(board.vulnerability), step?.card && tricksWon(board.declarer, step.won, cards.length)];
  const names = SEATS.map((name, seat) => query().getAll("players")[seat] || name);
  const turn = step && (step.card ? holder(step.card) : seatOf(step));
  byId("felt").replaceChildren(...felt({ ...board, cards, turn, names, facts, marked: step?.card ? step.better : [] }));
  byId("verdict").replaceChildren(step ? verdict(step) : "The board has no calls and no cards.");
  byId("calls").replaceChildren(auctionTable(board.calls, board.dealer, current, go));
  const costly = [...steps.entries()].filter(([, each]) => isCostly(each)).sort(([, a], [, b]) => b.imps - a.imps);
  byId("errors").replaceChildren(...costly.map(([place, each]) => html("li", {},
    html("button", { class: `turn ${grade(each)}`, "aria-current": place === current && "step", onclick: () => go(place) },
      html("span", {}, `${each.player}: `, moveText(each.card ?? each.call)), html("span", { class: "grade" }, cost(each))))));
  byId("previous").disabled = current === 0;
  byId("next").disabled = current >= steps.length - 1;
  byId("previous-error").disabled = errorBefore() < 0;
  byId("next-error").disabled = errorAfter() < 0;
}

byId("previous").addEventListener("click", () => go(current - 1));
byId("next").addEventListener("click", () => go(current + 1));
byId("previous-error").addEventListener("click", () => go(errorBefore()));
byId("next-error").addEventListener("click", () => go(errorAfter()));
shortcuts({ ArrowLeft: "previous", ArrowRight: "next", "Shift+ArrowLeft": "previous-error", "Shift+ArrowRight": "next-error" });

for (const button of document.querySelectorAll(".stepper button")) button.disabled = true;
reporting("page-error", async () => {
  const players = SEATS.map((_, seat) => query().getAll("players")[seat] ?? "");
  board = await post("bridge/review", { ...Object.fromEntries(query()), cards: query().get("cards")?.match(/\S+/g) ?? [], players });
  const { cards = [], faults = [], tricks, ns_score: score } = board.played ?? {};
  steps = [...board.calls, ...cards];
  byId("title").textContent = (board.contract ?? "An unfinished auction") + (tricks == null ? "" : `, ${counted(tricks, "trick")}, NS ${signed(score)}`);
  showWarnings(byId("warnings"), faults);
  byId("felt").hidden = false;
  go(0);
});
