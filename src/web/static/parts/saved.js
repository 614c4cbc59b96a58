// A list of stored games or reviews.

import { remove } from "./api.js";
import { address, byId, counted, html, localTime, reporting } from "./dom.js";

/** `kind` is the list's address in the API, and `page` the page that opens an item. */
export function showSaved(list, { kind, page, items, problems, games }) {
  const row = (item) => {
    const title = `${games.get(item.game)?.title ?? item.game}: ${item.names.join(" against ")}`;
    const facts = [item.date ?? localTime(item.time), item.moves != null && counted(item.moves, "move"), item.result, item.score?.join("–")];
    const onclick = () => reporting("page-error", async () => {
      if (!confirm(`Delete this for good?\n${title}`)) return;
      await remove(`${kind}/${item.key}`);
      element.remove();
    });
    const element = html("li", {},
      html("a", { href: address(page, { key: item.key }) },
        title, html("span", { class: "quiet" }, facts.filter((fact) => fact?.length).join(" · "))),
      html("button", { onclick, "aria-label": `Delete ${title}` }, "Delete"));
    return element;
  };
  list.replaceChildren(...items.map(row), ...problems.map((text) => html("li", { class: "error" }, text)));
  byId("saved").hidden = !list.children.length;
}
