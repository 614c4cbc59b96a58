// What an engine thinks: its ranked moves, the cube, and its verdict on a move.

import { html, table } from "./dom.js";

const GRADES = {
  best: "Best move", good: "Good move", doubtful: "Doubtful", mistake: "Mistake", blunder: "Blunder",
};
const CUBE_LABELS = { no_double: "No double", double_take: "Double, take", double_pass: "Double, pass" };
const CHANCE_LABELS = {
  win: "win", win_gammon: "G", win_backgammon: "BG", draw: "draw", loss: "loss",
  lose_gammon: "lose G", lose_backgammon: "BG",
};

export function signed(value, decimals) {
  const digits = Math.abs(value).toFixed(decimals);
  if (Number(digits) === 0) return digits;
  return `${value < 0 ? "−" : "+"}${digits}`;
}

export function chancesText(chances) {
  const part = ([name, chance]) => `${CHANCE_LABELS[name] ?? name}\u00a0${(100 * chance).toFixed(1)}`;
  const [first, ...others] = Object.entries(chances).map(part);
  return [`${first}%`, ...others].join(" · ");
}

/** Half an interval. A value that is exact, such as that of a dropped double, has none. */
function margin(game, ci95) {
  if (!ci95 || ci95[0] === ci95[1]) return "";
  return `±${Math.max((ci95[1] - ci95[0]) / 2, 10 ** -game.decimals).toFixed(game.decimals)}`;
}

/** A table of ranked moves. `onChoose` is called with the one that is clicked. */
export function choicesTable(game, choices, chosenMove, onChoose) {
  const rows = choices.map((choice) => {
    const { value, loss, ci95, chances, proven } = choice;
    const notes = [
      choice.played && "played",
      proven && `proven ${proven}`,
      margin(game, ci95) && `value ${margin(game, ci95)} (95%)`,
      chances && chancesText(chances),
    ];
    return html("tr", { class: choice.move === chosenMove && "chosen", onclick: (event) => choose(event, choice) },
      html("td", {}, html("button", {}, `${choice.rank}. ${choice.label}`)),
      html("td", {}, value == null ? "" : signed(value, game.decimals)),
      html("td", {}, loss ? signed(-loss, game.decimals) : ""),
      html("td", { class: "notes" }, notes.filter(Boolean).join(" · ")));
  });
  function choose(event, choice) {
    for (const row of rows) row.classList.toggle("chosen", row === event.currentTarget);
    onChoose(choice);
  }
  const result = table(["Move", "Value", "Loss"], [], { class: "choices" });
  result.tBodies[0].append(...rows);
  return result;
}

export function cubeTable(game, cube, intervals) {
  const rows = Object.entries(CUBE_LABELS).map(([key, label]) =>
    [label, `${signed(cube[key], game.decimals)} ${margin(game, intervals?.[key])}`]);
  return table([`Cube: ${cube.action}`, "For the doubler"], rows, { class: "cube" });
}

export const isError = (judgement) => ["doubtful", "mistake", "blunder"].includes(judgement.grade);
export const withRoll = (turn) => (turn.roll ? `${turn.roll}: ${turn.label}` : turn.label);

/** A sentence or two on a judged move. */
export function verdict(game, judgement, who) {
  const { grade, loss, choices, luck } = judgement;
  const words = [`${who}: ${withRoll(judgement)}.`];
  if (loss) {
    const least = 10 ** -game.decimals;
    const amount = loss < least ? `under ${least.toFixed(game.decimals)}` : loss.toFixed(game.decimals);
    words.push(`It loses ${amount} ${game.unit}. The best is ${choices[0].label}.`);
  }
  if (luck != null) words.push(`Luck of the roll: ${signed(luck, game.decimals)}.`);
  return html("p", { class: `verdict ${grade ?? ""}` },
    grade && html("strong", {}, `${GRADES[grade]}. `), words.join(" "));
}

/** A row of the list of moves. */
export function turnRow(tag, number, turn, attributes = {}, ...more) {
  return html("li", {}, html(tag, { class: "turn", ...attributes },
    html("span", { class: "number" }, number),
    html("span", { class: `seat seat-${turn.seat}` }),
    html("span", {}, withRoll(turn)), ...more));
}

/** The rows, with a heading before each game if there are several. */
export function underGameHeadings(turns, rowOf) {
  const several = turns.some((turn) => turn.game !== turns[0].game);
  return turns.flatMap((turn, index) => {
    const begins = several && turn.game !== turns[index - 1]?.game;
    const heading = begins ? [html("li", {}, html("h3", {}, `Game ${turn.game}`))] : [];
    return [...heading, rowOf(turn, index)];
  });
}
