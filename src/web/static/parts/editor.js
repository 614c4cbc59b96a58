// The position editor. The server changes and draws the draft, and says if it is a position.

import { forGame, post } from "./api.js";
import { byId, html, reporting } from "./dom.js";
import { NARROW, addSpot, pictureOf } from "./spots.js";

let begun; // the game, position and bottom seat
let edited; // the server's last answer
let tool;
let queue = Promise.resolve(); // each change needs the draft that the one before it gave

/** `request` is a function, since the draft is known only when the change has its turn. */
function change(request = () => ({})) {
  byId("editor").setAttribute("aria-busy", true);
  const own = (queue = queue.then(() => reporting("editor-error", async () => {
    const body = { ...begun, draft: edited?.draft, narrow: NARROW.matches, ...request() };
    edited = await post(forGame("editor", begun.game), body);
    show();
  })).then(() => own === queue && byId("editor").setAttribute("aria-busy", false)));
}

function field({ path, label, choices }) {
  const keys = path.split(".");
  const holder = (draft) => keys.slice(0, -1).reduce((part, key) => part[key], draft);
  const onchange = ({ target }) => {
    const value = choices ? choices[target.selectedIndex][0] : Math.max(0, Math.round(target.value));
    change(() => void (holder(edited.draft)[keys.at(-1)] = value));
  };
  const value = holder(edited.draft)[keys.at(-1)];
  return html("label", {}, html("span", {}, label), choices
    ? html("select", { onchange }, choices.map(([key, text]) => new Option(text, key, false, key === value)))
    : html("input", { type: "number", min: 0, value, onchange }));
}

function show() {
  const focused = document.activeElement.getAttribute("aria-label");
  const picture = pictureOf(edited.svg);
  picture.setAttribute("role", "group");
  byId("draft").replaceChildren(picture);
  for (const [spot, [selector, label]] of Object.entries(edited.spots)) {
    const use = (used) => change(() => ({ tool: used, spot }));
    const [cover] = addSpot(picture, { selector, label, kind: "source" }, () => use(tool));
    cover.addEventListener("contextmenu", (event) => (event.preventDefault(), use("remove")));
    if (label === focused) cover.focus({ preventScroll: true });
  }
  if (!tool) {
    [tool] = Object.keys(edited.tools);
    byId("tools").replaceChildren(...Object.entries(edited.tools).map(([key, label]) => html("label", { class: "button" },
      html("input", { type: "radio", name: "tool", class: "unseen", checked: key === tool, onchange: () => (tool = key) }), label)));
    byId("settings").replaceChildren(...edited.settings.map(field));
  }
  byId("settings").querySelectorAll("span").forEach((span, index) => (span.textContent = edited.settings[index].label));
  byId("editor-error").textContent = edited.problem ?? "";
  byId("editor-done").disabled = !edited.position;
}

/** Edit a position. `onClose` is called with the new one, or with nothing if the person cancels. */
export function edit(game, position, bottom, onClose) {
  [begun, edited, tool] = [{ game, position, bottom }, undefined, undefined];
  byId("editor-clear").onclick = () => change(() => ({ clear: true }));
  byId("editor-cancel").onclick = () => onClose();
  byId("editor-done").onclick = () => queue.then(() => edited.position && onClose(edited.position));
  change();
}
