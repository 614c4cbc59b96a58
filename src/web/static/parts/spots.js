// Places in a picture from the server that can be clicked, reached by keys, and dragged.

import { svg } from "./dom.js";

export const NARROW = matchMedia("(max-width: 640px)");
const FOCUS_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
const DRAG_PIXELS = 8;

/** The server's SVG text as an element. */
export function pictureOf(text) {
  const holder = document.createElement("template");
  holder.innerHTML = text;
  return holder.content.querySelector("svg");
}

function onKey(picture, event, onclick) {
  if (event.key === "Enter" || event.key === " ") {
    event.preventDefault();
    onclick();
  } else if (event.key in FOCUS_STEPS) {
    event.preventDefault();
    const spots = [...picture.querySelectorAll(".spot[tabindex]")];
    spots.at((spots.indexOf(event.target) + FOCUS_STEPS[event.key]) % spots.length).focus();
  }
}

/** Lay a cover over each element that `selector` finds, and give the covers. */
export function addSpot(picture, { selector, label, kind }, onclick) {
  const covers = [...picture.querySelectorAll(selector)].map((element) => {
    const { x, y, width, height } = element.getBBox();
    const cover = svg("rect", {
      class: `spot ${kind}`, x: x - 1, y: y - 1, width: width + 2, height: height + 2, rx: 7,
      transform: element.getAttribute("transform"),
      onclick,
      onkeydown: (event) => onKey(picture, event, onclick),
      onpointerenter: () => covers.forEach((each) => each.classList.add("hovered")),
      onpointerleave: () => covers.forEach((each) => each.classList.remove("hovered")),
    });
    element.after(cover);
    return cover;
  });
  covers[0].setAttribute("tabindex", 0);
  covers[0].setAttribute("role", "button");
  covers[0].setAttribute("aria-label", label);
  if (kind === "selected") covers[0].setAttribute("aria-pressed", true);
  return covers;
}

/** Let `cover` be dragged to one of the spots `drops`, with which `onDrop` is then called. */
export function drag(picture, cover, drops, onDrop) {
  let start;
  let targets; // each drop's covers, once the pointer has moved far enough
  const piece = svg("circle", { class: "dragged", r: 19 });
  const end = () => {
    targets?.flat().forEach((target) => target.remove());
    piece.remove();
    start = undefined;
  };
  cover.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false }); // or the page scrolls
  cover.addEventListener("pointerdown", (event) => {
    [start, targets] = [event, undefined];
    cover.setPointerCapture(event.pointerId);
  });
  cover.addEventListener("pointermove", ({ x, y }) => {
    if (!start || (!targets && Math.hypot(x - start.x, y - start.y) < DRAG_PIXELS)) return;
    targets ??= drops.map((drop) => addSpot(picture, drop, () => {}));
    const at = new DOMPoint(x, y).matrixTransform(picture.getScreenCTM().inverse());
    piece.setAttribute("transform", `translate(${at.x} ${at.y})`);
    picture.append(piece);
  });
  cover.addEventListener("pointerup", ({ x, y }) => {
    const under = document.elementsFromPoint(x, y);
    const drop = drops[targets?.findIndex((covers) => covers.some((target) => under.includes(target)))];
    end();
    if (drop) onDrop(drop);
  });
  cover.addEventListener("pointercancel", end);
  cover.addEventListener("click", (event) => targets && event.stopImmediatePropagation(), { capture: true });
}
