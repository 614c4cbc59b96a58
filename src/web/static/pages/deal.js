// Bid and play a deal as South, with three robots. The address holds the deal's seed and its moves.

import { post } from "../parts/api.js";
import { SEATS, auctionTable, felt, moveText, signed, tricksWon, vulnerable } from "../parts/bridge.js";
import { address, byId, counted, html, query, reporting, setOptions, shortcuts, table } from "../parts/dom.js";

const STRAINS = ["C", "D", "H", "S", "NT"];
const PAUSE_MS = matchMedia("(prefers-reduced-motion)").matches ? { move: 0, trick: 0 } : { move: 350, trick: 1100 };
let shown;
let asking = new AbortController();

const moves = (...more) => ({ seed: shown.seed, moves: [...shown.moves, ...more] });
const make = (move) => go(moves(move));

function restart() {
  asking.abort();
  return (asking = new AbortController()).signal;
}

function explain(index) {
  byId("calls").replaceChildren(auctionTable(shown.calls, shown.dealer, index, explain));
  const { seat, call, meaning, shown: known } = shown.calls[index] ?? {};
  byId("meaning").replaceChildren(call ? html("div", { class: "verdict" },
    html("strong", {}, `${SEATS[seat]}: `, moveText(call)), html("div", {}, meaning), html("div", { class: "quiet" }, known)) : "");
}

function status() {
  const { result, contract, legal, turn, declarer } = shown;
  if (result) {
    const taken = result.tricks == null ? "" : `, ${counted(result.tricks, "trick")}${shown.claim == null ? "" : " with the claim"}`;
    return `${contract}${taken}. You score ${signed(result.ns_score)}.`;
  }
  if (!legal.length) return `${SEATS[turn]} is thinking…`;
  return declarer == null ? "Your call." : `Play a card from ${SEATS[turn]}.`;
}

function biddingBox() {
  const button = (call) => html("button", { "data-call": call, disabled: !shown.legal.includes(call), onclick: () => make(call) }, moveText(call));
  const levels = [1, 2, 3, 4, 5, 6, 7].map((level) => STRAINS.map((strain) => level + strain));
  const open = levels.filter((bids) => bids.some((bid) => shown.legal.includes(bid)));
  return shown.legal.includes("Pass") ? ["Pass", "X", "XX", ...open.flat()].map(button) : [];
}

function draw() {
  const { cards, declarer, legal, result } = shown;
  const facts = [shown.contract ?? `Dealer: ${SEATS[shown.dealer]}`, vulnerable(shown.vulnerability), cards.length && tricksWon(declarer, shown.won, cards.length)];
  const names = SEATS.map((name) => (name === "South" ? "South (you)" : name));
  byId("felt").replaceChildren(...felt({ ...shown, names, facts, onPlay: make }));
  byId("status").textContent = status();
  byId("bids").replaceChildren(...biddingBox());
  byId("hints").replaceChildren();
  explain(shown.calls.length - 1);
  byId("hint").disabled = !legal.length;
  byId("undo").disabled = shown.undo == null;
  byId("claiming").hidden = !(legal.length && cards.length);
  const left = 13 - Math.floor(cards.length / 4);
  setOptions(byId("claim"), Array.from({ length: left + 1 }, (_, fewer) => [left - fewer, left - fewer]));
  byId("review").hidden = !result;
  if (result) {
    const board = { deal: result.deal, dealer: SEATS[shown.dealer][0], vulnerability: shown.vulnerability, tricks: result.tricks };
    byId("review").href = address("/played", { ...board, auction: shown.calls.map(({ call }) => call).join(" "), cards: cards.map(([, card]) => card).join(" ") });
  }
  history.replaceState(null, "", address("/deal", { seed: shown.seed, moves: shown.moves.join(" "), claim: shown.claim }));
}

/** Show the table that `request` gives, and then the robots' moves up to the person's turn. */
async function go(request) {
  const signal = restart();
  byId("felt").ariaBusy = "true";
  await reporting("deal-error", async () => {
    shown = await post("bridge/table", request, signal);
    for (draw(); !shown.result && !shown.legal.length; draw()) {
      const pause = PAUSE_MS[shown.cards.length && shown.cards.length % 4 === 0 ? "trick" : "move"];
      const [next] = await Promise.all([post("bridge/table/robot", moves(), signal), new Promise((resolve) => setTimeout(resolve, pause))]);
      signal.throwIfAborted();
      shown = next;
    }
  });
  if (signal.aborted) return;
  byId("felt").ariaBusy = "false";
  byId("retry").hidden = !shown || Boolean(shown.result || shown.legal.length);
}

function hintRow({ move, value, ci95, own, meaning }) {
  const gain = own ? "the robot's choice" : ci95 && `${signed(value, 1)} ± ${(ci95[1] - value).toFixed(1)}`;
  return [html("button", { title: meaning, onclick: () => make(move) }, moveText(move)), gain];
}

async function hint() {
  const signal = restart();
  byId("hints").replaceChildren(html("p", { class: "quiet" }, "Trying deals that fit…"));
  const found = await reporting("deal-error", async () => {
    const choices = await post("bridge/table/hint", moves(), signal);
    byId("hints").replaceChildren(table(["Hint", "IMPs over the robot's choice"], choices.map(hintRow)));
  });
  if (!found && !signal.aborted) byId("hints").replaceChildren();
}

byId("hint").addEventListener("click", hint);
byId("undo").addEventListener("click", () => go({ seed: shown.seed, moves: shown.moves.slice(0, shown.undo) }));
byId("retry").addEventListener("click", () => go(moves()));
byId("new").addEventListener("click", () => {
  history.pushState(null, "", "/deal");
  go({});
});
byId("claiming").addEventListener("submit", (event) => {
  event.preventDefault();
  go({ ...moves(), claim: byId("claim").value });
});
shortcuts({ h: "hint", u: "undo" });

const open = () => go({ seed: query().get("seed") ?? undefined, moves: query().get("moves")?.match(/\S+/g) ?? [], claim: query().get("claim") });
addEventListener("popstate", open);
open();
