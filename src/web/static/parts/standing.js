// Where an unfinished run stands: its progress, and for a match what OpenBench would show.

import { html } from "./dom.js";

const fact = (label, value) => html("div", {}, html("span", { class: "quiet" }, label), html("strong", {}, value));
const count = (number) => number.toLocaleString("en");

function llrGauge({ llr, llr_bounds: [lower, upper], hypotheses }) {
  const share = Math.max(0, Math.min(1, (llr - lower) / (upper - lower)));
  const [worse, better] = hypotheses?.map((elo) => `: ${elo}`) ?? ["", ""];
  return html("div", { class: "llr" },
    html("div", { class: "gauge", role: "meter", "aria-label": "LLR", "aria-valuemin": lower, "aria-valuemax": upper, "aria-valuenow": llr },
      html("i", { style: `left: ${100 * share}%` })),
    html("span", {}, `${lower.toFixed(2)} accepts H0${worse}`),
    html("strong", {}, `LLR ${llr.toFixed(2)}`),
    html("span", {}, `${upper.toFixed(2)} accepts H1${better}`));
}

export function standing(live) {
  return html("div", { class: "standing" },
    html("div", { class: "facts" },
      Object.entries(live.engines).map(([role, name]) => fact(role, name)),
      live.wins != null && fact("wins, draws, losses", [live.wins, live.draws ?? 0, live.losses].map(count).join(" · ")),
      live.pentanomial && fact("pairs by points, 0 to 2", live.pentanomial.join(" · ")),
      live.metric && fact(`${live.metric}, with its 95% interval`, `${live.value} (${live.interval || "too early"})`)),
    live.llr != null && live.llr_bounds && llrGauge(live),
    live.total > 0 && html("label", { class: "buttons" },
      html("progress", { max: live.total, value: live.done }),
      `${count(live.done)} of ${live.llr_bounds ? "at most " : ""}${count(live.total)} ${live.label}`));
}
