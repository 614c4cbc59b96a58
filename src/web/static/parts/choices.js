// What an engine thinks: its ranked moves, the cube, and its verdict on a move.

import { byId, html, table } from "./dom.js";

const GRADES = {
  best: "Best move", good: "Good move", doubtful: "Doubtful", mistake: "Mistake", blunder: "Blunder",
};
const SYMBOLS = { doubtful: "?!", mistake: "?", blunder: "??" };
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
    const { value, loss, ci95, chances, proven, line } = choice;
    const notes = [
      choice.played && "played",
      proven && `proven ${proven}`,
      margin(game, ci95) && `value ${margin(game, ci95)} (95%)`,
      chances && chancesText(chances),
      line?.length > 1 && `then ${line.slice(1).join(", ")}`,
    ];
    return html("tr", { class: choice.move === chosenMove && "chosen", onclick: (event) => choose(event, choice) },
      html("td", {}, html("button", {}, "played" in choice ? choice.label : `${choice.rank}. ${choice.label}`)),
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
    words.push(`It loses ${[amount, margin(game, judgement.loss_ci95), game.unit].filter(Boolean).join(" ")}.`);
  }
  if (isError(judgement) && choices.find((choice) => choice.played)?.proven === "loss") words.push("It loses the game by force.");
  if (choices.length && !choices[0].played) words.push(`The best is ${choices[0].label}.`);
  if (judgement.rechecked) words.push("Judged again by rollout.");
  if (luck != null) words.push(`Luck of the roll: ${signed(luck, game.decimals)}.`);
  return html("p", { class: `verdict ${grade ?? ""}` },
    grade && html("strong", {}, `${GRADES[grade]}. `), words.join(" "));
}

/** Fill the page's `verdict`, `choices` and `legend`, and give the moves to draw on `board`. */
export function showJudgement(game, judgement, who, board) {
  const [best] = judgement.choices;
  function marks({ move, label }) {
    const arrows = new Map(best ? [[best.move, `Best: ${best.label}`]] : []);
    if (move && !arrows.has(move)) arrows.set(move, `${move === judgement.move ? "Played" : "Chosen"}: ${label}`);
    if (judgement.cube) arrows.clear();
    byId("legend").replaceChildren(...[...arrows.values()].map((text) => html("span", {}, text)));
    return [...arrows.keys()];
  }
  byId("verdict").replaceChildren(verdict(game, judgement, who));
  byId("choices").replaceChildren(
    ...(best ? [choicesTable(game, judgement.choices, judgement.move, (choice) => board.mark(marks(choice)))] : []),
    ...(judgement.cube ? [cubeTable(game, judgement.cube)] : []));
  return marks(judgement);
}

export const gradeMark = (game, judgement) => isError(judgement)
  && html("span", { class: `grade ${judgement.grade}`, title: judgement.grade },
    `${SYMBOLS[judgement.grade]} ${judgement.loss >= 10 ** -game.decimals ? signed(-judgement.loss, game.decimals) : ""}`);

/** A player's figures, each a label and a text. The first is the headline. */
export function figuresCard(title, [[name, headline], ...others]) {
  return html("div", { class: "card" },
    html("h2", {}, title),
    html("div", {}, `${name} `, html("strong", {}, headline)),
    html("div", { class: "figures quiet" }, others.map((figure) => html("span", {}, `${figure.join(" ")} `))));
}

/** A disc in the colour that the seat is named after, or else with its number. */
export function seatMark(seatNames, seat) {
  const name = seatNames[seat];
  const isColour = /^(white|black|red|yellow|blue|green)$/i.test(name);
  return html("span", { class: "seat", title: name, style: isColour && `background: ${name}` }, isColour ? "" : seat + 1);
}

/** A row of a list of moves. */
export function turnRow(seatNames, number, turn, onclick, ...more) {
  return html("li", {}, html("button", { class: "turn", onclick },
    html("span", { class: "number" }, number),
    turn.seat != null && seatMark(seatNames, turn.seat),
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
