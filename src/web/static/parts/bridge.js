// What the bridge pages draw: calls, an auction, and a table with its cards. Seats count from North.

import { html, table } from "./dom.js";

export const SEATS = ["North", "East", "South", "West"];
export const SUITS = { S: "♠", H: "♥", D: "♦", C: "♣" };

export const suit = (letter) => html("span", { class: "HD".includes(letter) && "red-suit" }, SUITS[letter]);
const rank = (card) => (card[1] === "T" ? "10" : card[1]);

/** A call or a card, with its suit's symbol. */
export function moveText(move) {
  if (/^[SHDC]\w$/.test(move)) return [suit(move[0]), rank(move)];
  return /^\d[SHDC]$/.test(move) ? [move[0], suit(move[1])] : [move];
}

/** A button for each of `calls`, which `onPick` gets the index of. */
export function auctionTable(calls, dealer, current, onPick) {
  const cells = calls.map(({ call, alert }, index) =>
    html("button", { "aria-current": index === current && "step", onclick: () => onPick(index) }, moveText(call), alert ? "!" : ""));
  cells.unshift(...Array((dealer + 1) % 4).fill("")); // West has the first column
  const rounds = Array.from({ length: Math.ceil(cells.length / 4) }, (_, round) => cells.slice(4 * round, 4 * round + 4));
  return table([SEATS[3], ...SEATS.slice(0, 3)], rounds, { class: "auction" });
}

function face(card, { legal = [], marked = [], onPlay } = {}) {
  const attributes = { class: `face ${marked.includes(card) ? "marked" : ""}`, "data-card": card };
  const text = [html("b", {}, rank(card)), suit(card[0])];
  return legal.includes(card) ? html("button", { ...attributes, onclick: () => onPlay(card) }, text) : html("span", attributes, text);
}

/**
 * The children of a `.felt`. `hands` are as dealt, or null if hidden, and `cards` are [seat, card] as played.
 * The middle shows the last trick until the next is led.
 */
export function felt({ hands, cards, turn, declarer, names = SEATS, facts, ...choosing }) {
  const played = new Set(cards.map(([, card]) => card));
  const seats = hands.map((hand, seat) => {
    const role = declarer == null ? "" : ["declarer", "", "dummy", ""][(seat - declarer + 4) % 4];
    const left = hand?.filter((card) => !played.has(card));
    const suits = Object.keys(SUITS).map((letter) => html("div", { class: "holding" },
      (left ?? []).filter((card) => card[0] === letter).map((card) => face(card, choosing))));
    return html("div", { class: `place place-${SEATS[seat][0]} ${seat === turn ? "on-turn" : ""}`, role: "group", "aria-label": SEATS[seat] },
      html("h3", {}, names[seat], role && html("span", {}, ` · ${role}`)),
      hand ? html("div", { class: "holdings" }, suits) : html("div", { class: "backs" }, `${13 - cards.filter(([from]) => from === seat).length} cards`));
  });
  const trick = cards.slice(Math.max(0, Math.ceil(cards.length / 4) - 1) * 4);
  return [
    html("p", { class: "felt-facts" }, facts.filter(Boolean).map((fact) => html("span", {}, fact))),
    ...seats,
    html("div", { class: "trick", role: "group", "aria-label": "The trick" },
      trick.map(([seat, card], index) => html("div", { class: `from-${SEATS[seat][0]} ${index ? "" : "led"}` }, face(card)))),
  ];
}

export const vulnerable = (sides) => `Vulnerable: ${sides}`;

export function tricksWon(declarer, won, cardsPlayed) {
  const lost = Math.floor(cardsPlayed / 4) - won;
  const [ours, theirs] = declarer % 2 ? [lost, won] : [won, lost];
  return `Tricks: NS ${ours}, EW ${theirs}`;
}

export const signed = (number, digits = 0) => (number < 0 ? "−" : "+") + Math.abs(number).toFixed(digits);
