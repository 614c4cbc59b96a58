// A board that the server draws. The server also says what may be clicked, and what that leads to.

import { post } from "./api.js";
import { html, svg } from "./dom.js";

const NARROW = matchMedia("(max-width: 640px)");
const FOCUS_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
const FEW_MOVES = 2;

/** The server's SVG text as an element. */
export function pictureOf(text) {
  const holder = document.createElement("template");
  holder.innerHTML = text;
  return holder.content.querySelector("svg");
}

export class Board {
  #container;
  #onMove;
  #path;
  #scene;
  #shown = 0; // counts the calls of `show`
  #clicks = [];
  #playable = false;
  #drawing = new AbortController();
  #usesKeyboard = false;
  #listIsOpen = false;

  /** `onMove` is called with a move's text once it has been entered. It may be asynchronous. */
  constructor(container, onMove) {
    this.#container = container;
    this.#onMove = onMove;
    NARROW.addEventListener("change", () => this.#scene && this.#redraw(this.#clicks));
    container.addEventListener("keydown", (event) => this.#onKey(event));
    document.addEventListener("pointerdown", () => (this.#usesKeyboard = false));
  }

  /** `path` is the address in the API that draws `scene`. */
  show(path, scene, playable = false) {
    [this.#path, this.#scene, this.#playable] = [path, scene, playable];
    this.#shown += 1;
    return this.#redraw([]);
  }

  /** Draw arrows for these moves. A partly entered move is kept, but hides them. */
  mark(marks) {
    this.#scene = { ...this.#scene, marks };
    if (!this.#clicks.length) this.#redraw([]);
  }

  /** Take back the clicks of a partly entered move. False if there are none. */
  reset() {
    if (!this.#clicks.length) return false;
    this.#redraw([]);
    return true;
  }

  async #redraw(clicks) {
    this.#clicks = clicks;
    this.#drawing.abort();
    const { signal } = (this.#drawing = new AbortController());
    this.#container.setAttribute("aria-busy", true);
    const scene = { ...this.#scene, clicks, playable: this.#playable, narrow: NARROW.matches };
    if (clicks.length) scene.marks = [];
    try {
      const board = await post(this.#path, scene, signal);
      if (!signal.aborted) this.#draw(board);
    } catch (error) {
      if (signal.aborted) return;
      this.#container.replaceChildren(html("div", { class: "card" },
        html("p", { class: "error", role: "alert" }, error.message),
        html("div", { class: "buttons" }, html("button", { onclick: () => this.#redraw(clicks) }, "Draw the board again"))));
    }
  }

  #draw(board) {
    const picture = board.svg ? pictureOf(board.svg) : html("pre", {}, board.text);
    this.#container.replaceChildren(html("div", { class: "picture" }, picture));
    this.#container.setAttribute("aria-busy", false);
    if (!this.#playable) return;
    picture.setAttribute("role", "group");
    for (const spot of board.spots) this.#addSpot(picture, spot);
    this.#container.append(...this.#moveButtons(board.moves));
    if (this.#usesKeyboard && document.activeElement === document.body) {
      const first = picture.querySelector(".target[tabindex]");
      (first ?? this.#container.querySelector("[tabindex], button"))?.focus({ preventScroll: true });
    }
  }

  #addSpot(picture, spot) {
    const covers = [...picture.querySelectorAll(spot.selector)].map((element) => {
      const { x, y, width, height } = element.getBBox();
      const cover = svg("rect", {
        class: `spot ${spot.kind}`, x: x - 1, y: y - 1, width: width + 2, height: height + 2, rx: 7,
        transform: element.getAttribute("transform"),
        onclick: () => (spot.move == null ? this.#redraw(spot.clicks) : this.#enter(spot.move)),
        onpointerenter: () => covers.forEach((each) => each.classList.add("hovered")),
        onpointerleave: () => covers.forEach((each) => each.classList.remove("hovered")),
      });
      element.after(cover);
      return cover;
    });
    covers[0].setAttribute("tabindex", 0);
    covers[0].setAttribute("role", "button");
    covers[0].setAttribute("aria-label", spot.label);
    if (spot.kind === "selected") covers[0].setAttribute("aria-pressed", true);
  }

  /** Moves that have no spots are buttons. The others are also in a list that can be opened. */
  #moveButtons(moves) {
    const button = ({ move, label }, style) =>
      html("button", { class: style, "data-move": move, onclick: () => this.#enter(move) }, label);
    if (!moves.some((move) => move.on_board)) {
      const style = moves.length <= FEW_MOVES && "primary";
      return [html("div", { class: "buttons offered" }, moves.map((move) => button(move, style)))];
    }
    const ontoggle = (event) => (this.#listIsOpen = event.target.open);
    return [html("details", { class: "move-list", open: this.#listIsOpen, ontoggle },
      html("summary", {}, "Legal moves as a list"),
      html("div", { class: "buttons" }, moves.map((move) => button(move))))];
  }

  async #enter(move) {
    if (!this.#playable) return;
    const shown = this.#shown;
    this.#playable = false; // until the next position, so that a double click makes one move
    this.#container.setAttribute("aria-busy", true);
    await this.#onMove(move);
    if (shown === this.#shown) this.show(this.#path, this.#scene, true); // the move did not get through
  }

  #onKey(event) {
    this.#usesKeyboard = true;
    if (event.key === "Escape") this.reset();
    if (!event.target.matches(".spot")) return;
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      event.target.dispatchEvent(new MouseEvent("click"));
    } else if (event.key in FOCUS_STEPS) {
      event.preventDefault();
      const spots = [...this.#container.querySelectorAll(".spot[tabindex]")];
      spots.at((spots.indexOf(event.target) + FOCUS_STEPS[event.key]) % spots.length).focus();
    }
  }
}
