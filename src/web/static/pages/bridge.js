// Step through a deal's auction, with each call explained. The address holds the deal.

import { get, post } from "../parts/api.js";
import { SEATS, SUITS, auctionTable, moveText, suit } from "../parts/bridge.js";
import { address, byId, fillField, html, isTyped, query, reporting, setOptions, shortcuts, showWarnings } from "../parts/dom.js";

const FIELDS = ["deal", "dealer", "vulnerability", "auction", "bidder"];
let explained;
let current = 0;
let boards = []; // of the PBN file
let asking = new AbortController();
let filed = {}; // the file's board that is shown, if one is

function handBox(hand, seat, isCalling) {
  return html("div", { class: `hand hand-${SEATS[seat][0]} ${isCalling ? "calling" : ""}` },
    html("h3", {}, html("span", {}, SEATS[seat]), html("span", {}, `${hand.hcp} HCP`)),
    Object.keys(SUITS).map((letter, index) => html("div", {}, suit(letter), ` ${hand.suits[index] || "–"}`)));
}

const fact = (label, text) => html("p", {}, `${label}: `, html("strong", {}, text));

function whoseContract() {
  if (explained.given === explained.calls.length) return "The given auction ends in";
  return explained.given ? "The bidder goes on to" : "The bidder reaches";
}

function go(index) {
  current = Math.max(0, Math.min(explained.calls.length - 1, index));
  const { seat, call, rule, alert, shown, instead, outside } = explained.calls[current];
  const hadFocus = byId("calls").contains(document.activeElement);
  byId("hands").replaceChildren(
    ...explained.hands.map((hand, holder) => handBox(hand, holder, holder === seat)),
    html("div", { class: "deal-facts" },
      filed.contract && fact("In the file", filed.contract + (filed.tricks == null ? "" : `, ${filed.tricks} tricks`)),
      fact(whoseContract(), explained.contract), html("div", {}, `Vulnerable: ${explained.vulnerability}`)));
  byId("calls").replaceChildren(auctionTable(explained.calls, explained.calls[0].seat, current, go));
  if (hadFocus) byId("calls").querySelector("[aria-current]").focus();
  const line = (label, text) => text && html("div", {}, html("span", { class: "quiet" }, `${label}: `), text);
  byId("meaning").replaceChildren(html("div", { class: `verdict ${instead ? "doubtful" : ""}` },
    html("strong", {}, `${SEATS[seat]}: `, moveText(call)),
    current < explained.given ? null : html("span", { class: "quiet" }, " (the bidder's call)"),
    rule ? html("div", {}, rule) : null,
    outside ? html("div", {}, "This call lies outside the bidder's system.") : null,
    line("Alert", alert), line("Shown so far", shown), line("The file's note", filed.notes?.[current]),
    line("The bidder would call", instead && moveText(instead.call))));
  byId("previous").disabled = current === 0;
  byId("next").disabled = current === explained.calls.length - 1;
}

function setFields(values) {
  for (const name of FIELDS) if (values[name] != null) byId(name).value = byId(name).dataset.filled = values[name];
}

const fieldValues = () => Object.fromEntries(FIELDS.map((name) => [name, byId(name).value]));

async function explain(request = fieldValues()) {
  asking.abort();
  const { signal } = (asking = new AbortController());
  const accepted = await reporting("deal-error", async () => (explained = await post("bridge/auction", request, signal)));
  if (!accepted) return;
  const board = boards[byId("boards").selectedIndex];
  if (board?.deal !== explained.deal) byId("boards").selectedIndex = -1;
  filed = board?.deal === explained.deal ? { ...board, notes: board.auction === request.auction && board.notes } : {};
  const { deal, dealer, vulnerability, auction, played } = filed;
  byId("review").hidden = !played;
  byId("review").href = address("/played", { deal, dealer, vulnerability, auction, ...played });
  fillField(byId("deal"), explained.deal, request.deal);
  history.replaceState(null, "", address("/bridge", { ...request, deal: explained.deal }));
  byId("hands").hidden = byId("bidding").hidden = false;
  go(0);
}

function openBoard(index) {
  setFields(boards[index]);
  explain();
}

async function openFile(file) {
  const read = await post("bridge/boards", file);
  boards = read.boards;
  showWarnings(byId("warnings"), read.warnings);
  setOptions(byId("boards"), boards.map((board, index) => [index, board.number]));
  byId("board-field").hidden = false;
  openBoard(0);
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  explain();
});
byId("deal").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  explain();
});
byId("deal").addEventListener("input", () => isTyped(byId("auction")) || setFields({ auction: "" })); // it was another deal's
byId("random").addEventListener("click", () => {
  setFields({ deal: "", auction: "" });
  explain();
});
byId("file").addEventListener("change", ({ target }) => target.files[0] && reporting("file-error", () => openFile(target.files[0])));
byId("boards").addEventListener("change", ({ target }) => openBoard(Number(target.value)));
byId("previous").addEventListener("click", () => go(current - 1));
byId("next").addEventListener("click", () => go(current + 1));
shortcuts({ ArrowLeft: "previous", ArrowRight: "next" });

reporting("page-error", async () => {
  const hasBegun = isTyped(byId("deal")) || isTyped(byId("auction"));
  if (!hasBegun) setFields(Object.fromEntries(query()));
  const first = fieldValues();
  setOptions(byId("bidder"), await get("bridge/bidders"), query().get("bidder"));
  if (!hasBegun && !boards.length) await explain({ ...first, bidder: byId("bidder").value });
});
