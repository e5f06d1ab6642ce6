// The game's pictures, with a button over each shape that stands for a legal move.

import { byId, element, lay } from "./dom.js";
import { closeMenu, moveButton, openMenu, peek, terms, unpeek } from "./moves.js";
import { Tile } from "./tile.js";

const WIDEST_HALF = 450; // in a picture's units
const TINY = 30; // a target narrower than this is drawn as a dot
const SMALL_TEXT = 16; // letters across

function newPanel() {
  const picture = element("div", { className: "picture" }, element("img"), element("div", { className: "marks" }));
  return element("section", { className: "panel" }, element("h2"), element("div", { className: "window" }, picture));
}

function paint(section, panel) {
  section.classList.toggle("wide", panel.width > WIDEST_HALF);
  section.querySelector("h2").textContent = panel.title;
  section.querySelector(".picture").style.aspectRatio = `${panel.width} / ${panel.height}`;
  // As an image, a picture cannot run a script, whoever drew it.
  const image = section.querySelector("img");
  const source = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(panel.svg)}`;
  if (image.src !== source) Object.assign(image, { src: source, alt: panel.title });
}

function targetButton({ actions, width }, moves, play) {
  const made = element("button", { className: width < TINY ? "target tiny" : "target", disabled: !play });
  made.dataset.actions = JSON.stringify(actions);
  if (!play) return made;
  const offers = actions.map((name) => moves[name]);
  const buttons = () => actions.map((name) => moveButton(name, moves[name], play));
  made.ariaLabel = offers.map((offer) => `${offer.title}. ${terms(offer)}`).join(" Or: ");
  if (offers[0].badge) made.append(element("span", { className: "badge" }, offers[0].badge));
  made.onpointerenter = made.onfocus = () => peek(made, buttons());
  made.onpointerleave = made.onblur = unpeek;
  // A finger cannot hover, so it sees the terms first and plays with a second tap.
  made.onclick = ({ pointerType }) =>
    actions.length > 1 || pointerType === "touch" ? openMenu(made, buttons()) : play(actions[0]);
  return made;
}

/**
 * Draw a frame. Without `play` it can only be looked at, and a tile in hand is shown only if
 * `preview` places it. Returns that tile, if there is one.
 */
export function showBoard(frame, moves, play, preview) {
  const board = byId("board");
  closeMenu();
  if (!frame.panels.length) {
    const isSmall = frame.text.split("\n").every((line) => line.length <= SMALL_TEXT);
    board.replaceChildren(element("pre", { className: isSmall ? "small" : "" }, frame.text));
    return null;
  }
  // The sections are kept, so that nothing flickers or loses its scroll.
  if (board.querySelectorAll(".panel").length !== frame.panels.length) {
    board.replaceChildren(...frame.panels.map(newPanel));
  }
  let tile = null;
  frame.panels.forEach((panel, index) => {
    const marks = panel.targets.map((target) => lay(targetButton(target, moves, play), target, panel));
    if (panel.tiling && (play || preview)) {
      tile = new Tile(panel, play);
      tile.show(preview);
      tile.grid.inert = !play;
      marks.push(tile.grid);
    }
    paint(board.children[index], panel);
    board.children[index].querySelector(".marks").replaceChildren(...marks);
  });
  return play ? tile : null;
}

/** Scroll to the first of these marks, unless one of them is in sight already. */
export function bringIntoView(selector) {
  const marks = [...byId("board").querySelectorAll(selector)];
  const inSight = (mark) => {
    const { left, right, top, bottom } = mark.getBoundingClientRect();
    const corners = [[left + 3, top + 3], [right - 3, bottom - 3]];
    return corners.every(([x, y]) => document.elementFromPoint(x, y)?.closest(".marks"));
  };
  for (const pane of byId("board").querySelectorAll(".wide .window")) {
    const lefts = marks.filter((mark) => pane.contains(mark)).map((mark) => mark.offsetLeft + mark.offsetWidth / 2);
    if (lefts.length) pane.scrollLeft = (Math.min(...lefts) + Math.max(...lefts) - pane.clientWidth) / 2;
  }
  if (!marks.some(inSight)) marks[0]?.closest(".panel").scrollIntoView({ block: "nearest" });
}

/** Put each label on whatever plays that move. `labels` is a Map by action, best first. */
export function markAdvice(labels) {
  for (const mark of document.querySelectorAll("#session [data-actions]")) {
    const actions = JSON.parse(mark.dataset.actions);
    const best = [...labels.keys()].find((name) => actions.includes(name));
    if (best) mark.dataset.advice = labels.get(best);
  }
}
