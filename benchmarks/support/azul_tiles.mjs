// The multiplayer search of domw95/azul-tiles 3.3.0 as an external engine, in the line protocol:
//   node azul_tiles.mjs PATH_TO_ITS_BUILT_CHECKOUT
// Its own clock is wall time. Here that reads CPU time, by which the arena measures every engine.

import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const checkout = process.argv[2];
const from = (file) => import(pathToFileURL(resolve(checkout, "dist", file)));
const { AIOpts, GameState, MultiAI, Tile } = await from("index.js");
const { moveToWall, wallScore } = await from("playerboard.js");
const BY_TIME = 3; // its SearchMethod.TIME, which exists only in TypeScript
const COLOURS = ["blue", "yellow", "red", "black", "white"];
// That of the strongest player in its benchmarks/player-tuning.ts.
const EVALUATION = { forecast: 0.1, firstTileValue: 1.5, quickEval: true, negativeScore: true };
const tileOf = (colour) => COLOURS.indexOf(colour);

Date.now = () => {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
};

function stateOf(position) {
  const state = new GameState();
  state.newGame(position.players.length);
  state.factory = [position.center, ...position.factories].map((tiles) => tiles.map(tileOf));
  state.round = position.round - 1;
  state.turn = position.factories.filter((tiles) => !tiles.length).length;
  state.activePlayer = position.toMove;
  state.firstTile = position.tokenInCenter ? Tile.FirstPlayer : Tile.Null;
  position.players.forEach(({ score, wall, lines, floor }, seat) => {
    const board = state.playerBoards[seat];
    board.score = score;
    board.wall = wall.map((cells) => [...cells].map((letter) => "BYRKW".indexOf(letter)));
    board.lines = lines.map(({ color, count = 0 }) => Array(count).fill(tileOf(color)));
    board.floor = Array(floor).fill(Tile.Blue);
    if (!position.tokenInCenter && position.nextFirst === seat) board.floor[0] = Tile.FirstPlayer;
    board.shadowWall = board.wall.map((cells) => [...cells]);
    board.roundScore = moveToWall(board, board.shadowWall);
    board.bonusScore = wallScore(board.shadowWall);
  });
  state.getMoves();
  return state;
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, position, time_ms: timeout = 1 } = JSON.parse(line);
  const options = Object.assign(new AIOpts(), { method: BY_TIME, timeout });
  Object.assign(options.config, EVALUATION);
  const { factory, tile, line: row } = new MultiAI(position.toMove, options).getMove(stateOf(position));
  const move = `${factory ? `F${factory}` : "C"} ${COLOURS[tile]}->${row < 5 ? row + 1 : "floor"}`;
  console.log(JSON.stringify({ id, moves: [{ move }] }));
}
