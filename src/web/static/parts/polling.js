import { reporting } from "./dom.js";

const SECONDS_BETWEEN = 1.5;

/** Call `load` again and again, and `show` with each result that differs from the one before. */
export function keepShowing(load, show) {
  let shown;
  async function refresh() {
    if (!document.hidden || shown === undefined) {
      await reporting("page-error", async () => {
        const latest = await load();
        if (JSON.stringify(latest) !== shown) show(latest);
        shown = JSON.stringify(latest);
      });
    }
    setTimeout(refresh, 1000 * SECONDS_BETWEEN);
  }
  refresh();
}
