// Line charts, drawn at the width of their container so that their text keeps its size.

import { html, svg } from "./dom.js";

const HEIGHT = 170;
const MARGIN = { left: 48, right: 14, top: 10, bottom: 22 };

export const shortNumber = (value) =>
  value.toLocaleString("en", Math.abs(value) < 1000 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 0 });

/** Six colours, and then the same with dashes. */
export const seriesStyle = (index) => `series-${index % 6}${index % 12 < 6 ? "" : " dashed"}`;

function extent(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return low < high ? [low, high] : [low - 1, high + 1];
}

const nearest = (points, x) => points.reduce((best, point) => (Math.abs(point[0] - x) < Math.abs(best[0] - x) ? point : best));

/** About four round numbers in a range. */
function ticks([low, high], leastStep = 0) {
  const rough = Math.max(leastStep, (high - low) / 5);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const [first, last] = [Math.ceil(low / step), Math.floor(high / step)];
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step + 0);
}

/**
 * Draw `lines`, each a list of [x, y], into `container`.
 * `dots` are { x, y, style }, `cursor` is an x, and `onPick` is called with the x of a click.
 * `xText` and `xTick` write an x for the values under the pointer, and for the axis.
 */
export function drawChart(container, {
  title, note, lines, yRange, dots = [], cursor, onPick, showsPoints, xText = shortNumber, xTick = shortNumber,
}) {
  const figure = html("figure", { class: "chart" },
    html("figcaption", {}, html("span", {}, title), html("span", { class: "quiet" }, note)));
  container.replaceChildren(figure);
  const points = lines.flat();
  if (!points.length) return;
  const width = figure.clientWidth;
  const xs = extent([...points.map(([x]) => x), ...dots.map(({ x }) => x), ...(cursor == null ? [] : [cursor])]);
  const ys = yRange ?? extent(points.map(([, y]) => y));
  const [plotWidth, plotHeight] = [width - MARGIN.left - MARGIN.right, HEIGHT - MARGIN.top - MARGIN.bottom];
  const across = (x) => MARGIN.left + (plotWidth * (x - xs[0])) / (xs[1] - xs[0]);
  const down = (y) => MARGIN.top + (plotHeight * (ys[1] - y)) / (ys[1] - ys[0]);
  const dot = (x, y, style, r) => svg("circle", { class: style, cx: across(x), cy: down(y), r });

  const plot = svg("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": title });
  for (const y of ticks(ys)) {
    plot.append(
      svg("path", { class: "grid", d: `M${MARGIN.left} ${down(y)}h${plotWidth}` }),
      svg("text", { x: MARGIN.left - 6, y: down(y) + 4, "text-anchor": "end" }, shortNumber(y)));
  }
  const room = (8 * xTick(xs[1]).length * (xs[1] - xs[0])) / plotWidth; // that a label takes
  for (const x of ticks(xs, Math.max(1, room))) {
    const anchor = across(x) > width - 40 ? "end" : "middle";
    plot.append(svg("text", { x: across(x), y: HEIGHT - 4, "text-anchor": anchor }, xTick(x)));
  }
  lines.forEach((line, index) => {
    const style = seriesStyle(index);
    plot.append(svg("polyline", { class: style, points: line.map(([x, y]) => `${across(x)},${down(y)}`).join(" ") }));
    plot.append(...line.slice(showsPoints ? 0 : -1).map(([x, y]) => dot(x, y, style, 2.5)));
  });
  if (cursor != null) plot.append(svg("path", { class: "cursor", d: `M${across(cursor)} ${MARGIN.top}v${plotHeight}` }));
  plot.append(...dots.map(({ x, y, style }) => dot(x, y, style, 4)));
  const xOf = (event) => xs[0] + ((event.clientX - plot.getBoundingClientRect().left - MARGIN.left) / plotWidth) * (xs[1] - xs[0]);
  if (onPick) {
    plot.classList.add("pickable");
    plot.addEventListener("click", (event) => onPick(xOf(event)));
  }
  const [values, marked] = [html("div", { class: "hover", hidden: true }), svg("g")];
  function hover(event) {
    const x = nearest(points, xOf(event))[0];
    const found = lines.map((line) => line.length && line[0][0] <= x && x <= line.at(-1)[0] && nearest(line, x));
    marked.replaceChildren(...found.flatMap((point, index) => (point ? [dot(...point, seriesStyle(index), 4.5)] : [])));
    values.replaceChildren(`${xText(x)}:`, ...found.map((point, index) =>
      html("strong", { class: seriesStyle(index) }, point ? ` ${shortNumber(point[1])}` : " –")));
    values.hidden = false;
  }
  plot.addEventListener("pointermove", hover);
  plot.addEventListener("pointerdown", hover);
  plot.addEventListener("pointerleave", ({ pointerType }) => {
    values.hidden = pointerType === "mouse"; // a finger leaves as soon as it is lifted
    if (values.hidden) marked.replaceChildren();
  });
  plot.append(marked);
  figure.append(plot, values);
}

/** A chart for each figure that any of `runs` has logged, with a line for each run. */
export function drawRunCharts(container, runs) {
  const charts = new Map();
  runs.forEach((run, index) => {
    for (const { metric, axis, points } of run.series) {
      const title = `${metric} by ${axis}`;
      if (!charts.has(title)) charts.set(title, runs.map(() => []));
      charts.get(title)[index] = points;
    }
  });
  container.replaceChildren(...[...charts].map(() => html("div", { class: "card" })));
  [...charts].forEach(([title, lines], index) => {
    const latest = (line, series) =>
      html("span", { class: seriesStyle(series) }, line.length ? ` ${shortNumber(line.at(-1)[1])}` : " –");
    drawChart(container.children[index], { title, lines, note: lines.map(latest) });
  });
}
