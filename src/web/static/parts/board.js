// A board that the server draws. The server also says what may be clicked, and what that leads to.

import { post } from "./api.js";
import { html } from "./dom.js";
import { NARROW, addSpot, drag, pictureOf } from "./spots.js";

const FEW_MOVES = 2;

export class Board {
  #container;
  #onMove;
  #path;
  #scene;
  #shown = 0; // counts the calls of `show`
  #entered = []; // for each click of a partly entered move, the server's `clicks` after it
  #playable = false;
  #drawing = new AbortController();
  #usesKeyboard = false;
  #listIsOpen = false;

  /** `onMove` is called with a move's text once it has been entered. It may be asynchronous. */
  constructor(container, onMove) {
    this.#container = container;
    this.#onMove = onMove;
    NARROW.addEventListener("change", () => this.#scene && this.#redraw());
    container.addEventListener("keydown", (event) => {
      this.#usesKeyboard = true;
      if (event.key === "Escape" && this.#entered.length) this.#redraw([]);
    });
    document.addEventListener("pointerdown", () => (this.#usesKeyboard = false));
  }

  /** `path` is the address in the API that draws `scene`. Gives the server's answer, if it is drawn. */
  show(path, scene, playable = false) {
    [this.#path, this.#scene, this.#playable] = [path, scene, playable];
    this.#shown += 1;
    return this.#redraw([]);
  }

  /** Draw arrows for these moves. A partly entered move is kept, but hides them. */
  mark(marks) {
    this.#scene = { ...this.#scene, marks };
    if (!this.#entered.length) this.#redraw();
  }

  /** Draw the board with this seat nearest the viewer. */
  turnTo(bottom) {
    this.#scene = { ...this.#scene, bottom };
    this.#redraw();
  }

  /** Take back the last click of a partly entered move. False if there is none. */
  takeBack() {
    if (!this.#entered.length) return false;
    this.#redraw(this.#entered.slice(0, -1));
    return true;
  }

  async #redraw(entered = this.#entered) {
    this.#entered = entered;
    this.#drawing.abort();
    const { signal } = (this.#drawing = new AbortController());
    this.#container.setAttribute("aria-busy", true);
    const scene = { ...this.#scene, clicks: entered.at(-1), playable: this.#playable, narrow: NARROW.matches };
    if (entered.length) scene.marks = [];
    try {
      const board = await post(this.#path, scene, signal);
      signal.throwIfAborted();
      this.#draw(board);
      return board;
    } catch (error) {
      if (signal.aborted) return undefined;
      this.#container.replaceChildren(html("div", { class: "card" },
        html("p", { class: "error", role: "alert" }, error.message),
        html("div", { class: "buttons" }, html("button", { onclick: () => this.#redraw() }, "Draw the board again"))));
      return undefined;
    }
  }

  #draw(board) {
    const picture = board.svg ? pictureOf(board.svg) : html("pre", {}, board.text);
    this.#container.replaceChildren(html("div", { class: "picture" }, picture));
    this.#container.setAttribute("aria-busy", false);
    if (!this.#playable || !board.moves) return;
    picture.setAttribute("role", "group");
    const before = this.#entered; // a click on this picture follows these, even if another is on its way
    const choose = ({ move, clicks }) => (move == null ? this.#redraw(clicks.length ? [...before, clicks] : []) : this.#enter(move));
    for (const spot of board.spots) {
      for (const cover of addSpot(picture, spot, () => choose(spot))) {
        if (spot.drops.length) drag(picture, cover, spot.drops, choose);
      }
    }
    this.#container.append(...this.#buttons(board));
    if (this.#usesKeyboard && document.activeElement === document.body) {
      const first = picture.querySelector(".target[tabindex]");
      (first ?? this.#container.querySelector("[tabindex], button"))?.focus({ preventScroll: true });
    }
  }

  /** Moves that have no spots are buttons. The others are also in a list that can be opened. */
  #buttons({ moves, to_confirm: whole }) {
    const button = ({ move, label }, style) =>
      html("button", { class: style, "data-move": move, onclick: () => this.#enter(move) }, label);
    const others = moves.filter((move) => !move.on_board);
    const offered = html("div", { class: "buttons offered" },
      this.#entered.length > 0 && html("button", { onclick: () => this.takeBack() }, "Take back"),
      whole && button({ move: whole, label: "Confirm" }, "primary"),
      others.map((move) => button(move, moves.length <= FEW_MOVES && "primary")));
    if (others.length === moves.length) return [offered];
    const ontoggle = (event) => (this.#listIsOpen = event.target.open);
    return [offered, html("details", { class: "move-list", open: this.#listIsOpen, ontoggle },
      html("summary", {}, "Legal moves as a list"),
      html("div", { class: "buttons" }, moves.filter((move) => move.on_board).map((move) => button(move))))];
  }

  async #enter(move) {
    if (!this.#playable) return;
    const shown = this.#shown;
    this.#playable = false; // until the next position, so that a double click makes one move
    this.#drawing.abort();
    this.#container.setAttribute("aria-busy", true);
    await this.#onMove(move);
    if (shown === this.#shown) this.show(this.#path, this.#scene, true); // the move did not get through
  }
}
