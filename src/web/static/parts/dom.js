// Small helpers for building pages. Strings always become text, never markup.

export const byId = (id) => document.getElementById(id);
export const query = () => new URLSearchParams(location.search);

/** An address with a query. Values that are null or undefined are left out, and a list repeats its name. */
export function address(path, values) {
  const given = Object.entries(values).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each]));
  return `${path}?${new URLSearchParams(given)}`;
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== false && child != null));
  return node;
}

/** An HTML element. An attribute such as `onclick` takes a function. */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function table(header, rows, attributes = {}) {
  return html("table", attributes,
    html("thead", {}, html("tr", {}, header.map((name) => html("th", { scope: "col" }, name)))),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell))))));
}

/** Fill a select from [value, label] pairs, and choose `value` if it is among them. */
export function setOptions(select, pairs, value) {
  select.replaceChildren(...pairs.map(([key, label]) => new Option(label, key, false, key === value)));
}

/** Put text in a field, unless it holds something that the person has typed and not yet `sent`. */
export function fillField(field, text, sent) {
  if ([field.dataset.filled ?? field.defaultValue, sent].includes(field.value)) field.value = field.dataset.filled = text;
}

export const isTyped = (field) => field.value !== (field.dataset.filled ?? "");

/** `action`, except while its last call is still going. */
export function oneAtATime(action) {
  let isBusy = false;
  return async (...values) => {
    if (isBusy) return undefined;
    isBusy = true;
    try {
      return await action(...values);
    } finally {
      isBusy = false;
    }
  };
}

// A double click presses a button once. By its second click another button may lie there.
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("button, .button") || event.target.closest(".stepper, .turns")) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

// A browser would open a dropped file in place of the page, and so end whatever the page is doing.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => {
    if (event.dataTransfer.types.includes("Files") && !event.target.matches("[type=file]")) event.preventDefault();
  });
}

export function showWarnings(container, messages) {
  container.replaceChildren(...messages.map((message) => html("p", { class: "warning" }, message)));
}

/** Run `action`, and put the message of its failure in the element `id`. True if it succeeded. */
export async function reporting(id, action) {
  byId(id).textContent = "";
  try {
    await action();
    return true;
  } catch (error) {
    if (error.name !== "AbortError") byId(id).textContent = error.message;
    return false;
  }
}

/** Press the button with the given id when its key, such as "h" or "Shift+ArrowLeft", is pressed outside a field. */
export function shortcuts(buttons) {
  document.addEventListener("keydown", (event) => {
    const inField = event.target.matches("select, textarea, input:not([type=checkbox])");
    if (inField || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const button = byId(buttons[event.shiftKey ? `Shift+${event.key}` : event.key]);
    if (!button?.checkVisibility()) return;
    event.preventDefault();
    button.click();
  });
}

/** Mark one row of a list of moves, and scroll the list to it. */
export function markCurrent(list, index) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = list.querySelectorAll(".turn")[index];
  row?.setAttribute("aria-current", "step");
  list.scrollTop = row ? row.offsetTop - list.clientHeight / 2 : 0;
}

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export function localTime(isoTime) {
  return new Date(isoTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
