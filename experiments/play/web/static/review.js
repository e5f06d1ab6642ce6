// After the game: each seat's chances move by move, and the moves that cost the most.

import { byId, element, percent } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [350, 170, 40, 292, 10, 145];
const LABEL_GAP = 13;
const LABEL_LETTERS = 7;
const DASHES = ["none", "6 2", "2 2", "8 2 2 2", "4 4"];

let moveCursor = () => {};

function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) made.setAttribute(name, attributes[name]);
  made.textContent = text;
  return made;
}

function chart(view, { chances, mistakes }, lookAt) {
  const last = chances.length - 1;
  const x = (step) => LEFT + ((RIGHT - LEFT) * step) / Math.max(last, 1);
  const y = (chance) => BOTTOM - (BOTTOM - TOP) * chance;
  const svg = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Chances to win, by move" });
  for (const chance of [0, 0.5, 1]) {
    svg.append(shape("path", { d: `M${LEFT} ${y(chance)}H${RIGHT}`, stroke: "#d9d4c7" }));
    svg.append(shape("text", { x: LEFT - 5, y: y(chance) + 4, "text-anchor": "end" }, percent(chance)));
  }
  svg.append(shape("text", { x: LEFT, y: HEIGHT - 8 }, "move 0"));
  svg.append(shape("text", { x: RIGHT, y: HEIGHT - 8, "text-anchor": "end" }, last));
  const seats = [...view.players.keys()].sort((a, b) => view.ranks[a] - view.ranks[b]);
  let labelY = -Infinity;
  seats.forEach((seat, rank) => {
    const { name, colour, agent } = view.players[seat];
    const points = chances.map((bySeat, step) => `${x(step)},${y(bySeat[seat])}`).join(" ");
    const style = { "stroke-width": agent ? 1.2 : 2.5, "stroke-dasharray": DASHES[seat % DASHES.length] };
    svg.append(shape("polyline", { points, fill: "none", stroke: colour, ...style }));
    // Those that finish level must not overlap.
    const lowest = BOTTOM - LABEL_GAP * (seats.length - 1 - rank);
    labelY = Math.max(Math.min(y(chances[last][seat]), lowest), labelY + LABEL_GAP);
    svg.append(shape("text", { x: RIGHT + 6, y: labelY + 4, fill: colour }, name.slice(0, LABEL_LETTERS)));
  });
  for (const { step, seat } of mistakes) {
    svg.append(shape("circle", { cx: x(step), cy: y(chances[step][seat]), r: 4, fill: "#d55e00", stroke: "#fff" }));
  }
  const cursor = svg.appendChild(shape("path", { stroke: "#1f2328" }));
  moveCursor = (step) => cursor.setAttribute("d", `M${x(step)} ${TOP}V${BOTTOM}`);
  svg.onclick = ({ clientX }) => {
    const { left, width } = svg.getBoundingClientRect();
    lookAt(Math.round((last * (((clientX - left) * WIDTH) / width - LEFT)) / (RIGHT - LEFT)));
  };
  return svg;
}

function mistakeItem(view, { step, seat, loss, played, better }, lookAt) {
  const remark = `${view.players[seat].name} chose "${played.title}". The coach prefers "${better.title}".`;
  const labels = new Map([[better.name, "better"], [played.name, "played"]]);
  const cost = `${view.log[step].round}. About ${Math.round(100 * loss)} fewer wins in 100 games.`;
  const onclick = () => lookAt(step, { remark, labels });
  return element("li", {}, element("button", { className: "move", onclick }, remark, element("small", {}, cost)));
}

export function showReview(view, review, lookAt) {
  const judge = review.byExpert ? "As the expert judges them" : "Judged by random play";
  const items = review.mistakes.map((mistake) => mistakeItem(view, mistake, lookAt));
  const note = element("p", { className: "quiet" }, `${judge}. Click to see the position at any move. The seed was ${review.seed}.`);
  const list = items.length ? element("ol", {}, ...items) : element("p", {}, "The coach finds no costly move.");
  byId("review").replaceChildren(
    element("div", {}, element("h2", {}, "Chances to win"), chart(view, review, lookAt), note),
    element("div", {}, element("h2", {}, "The costliest moves"), list),
  );
}

export function awaitReview() {
  byId("review").replaceChildren(element("p", { className: "quiet" }, "The coach is going over the game…"));
}

export const markStep = (step) => moveCursor(step);
