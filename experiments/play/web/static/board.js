// The game's pictures, with a button over each shape that stands for a move.

import { byId, element, lay } from "./dom.js";
import { isTap } from "./gestures.js";
import { asImage, compare } from "./motion.js";
import { closeMenu, isOpenAt, moveButton, openMenu, peek, terms, unpeek } from "./moves.js";
import { Tile } from "./tile.js";

const WIDEST_PANEL = 345; // that fits a phone, in a picture's units
const TINY = 30; // a target narrower than this is a numbered pin
const SMALL_TEXT = 16; // letters across

const board = byId("board");
let sections = []; // by panel
let layout = null;
let drawn = new Map(); // each picture, by its title

export const isNarrow = () => matchMedia("(max-width: 56rem)").matches;

/** The number of each legal move whose shape is too small for a finger. */
export function pins({ frame, moves }) {
  const tiny = frame.panels.flatMap((panel) => panel.targets).filter(({ width }) => width < TINY);
  const names = tiny.flatMap(({ actions }) => actions).filter((name) => Object.hasOwn(moves, name));
  return new Map(names.map((name, index) => [name, String(index + 1)]));
}

function newPanel(panel, order) {
  const picture = element("div", { className: "picture" }, element("img"), element("div", { className: "marks" }));
  const section = element("section", { className: "panel" }, element("h2"), element("div", { className: "window" }, picture));
  section.style.order = order;
  return section;
}

/** The sections are kept while their columns stay the same, so that nothing flickers. */
function arrange(panels) {
  const wanted = JSON.stringify(panels.map(({ column, width }) => [column, width]));
  if (wanted === layout) return;
  layout = wanted;
  sections = panels.map(newPanel);
  const numbers = [...new Set(panels.map(({ column }) => column))].sort();
  board.replaceChildren(...numbers.map((number) => {
    const column = element("div", { className: "column" }, ...sections.filter((_, index) => panels[index].column === number));
    const widths = panels.filter((panel) => panel.column === number).map(({ width, zoom }) => width * zoom);
    column.style.flex = `${Math.max(...widths)} 1 0`;
    return column;
  }));
}

function paint(section, panel, svg) {
  section.classList.toggle("wide", panel.width > WIDEST_PANEL);
  section.style.setProperty("--width", panel.width);
  section.querySelector("h2").textContent = panel.title;
  section.querySelector(".picture").style.aspectRatio = `${panel.width} / ${panel.height}`;
  // As an image, a picture cannot run a script, whoever drew it.
  const image = section.querySelector("img");
  if (image.src !== asImage(svg)) Object.assign(image, { src: asImage(svg), alt: panel.title });
}

function litTarget(actions, { moves }, play, pin) {
  const offers = actions.map((name) => moves[name]);
  const badge = pin ?? offers[0].badge;
  // On a phone a pin only marks the place, and its move is a button below.
  const made = element(pin && isNarrow() ? "span" : "button", { className: pin ? "target tiny" : "target" });
  made.append(badge ? element("span", { className: "badge" }, badge) : "");
  made.dataset.actions = JSON.stringify(actions);
  if (made.tagName === "SPAN") return made;
  const buttons = () => actions.map((name) => moveButton(name, moves[name], play));
  made.ariaLabel = offers.map((offer) => `${offer.title}. ${terms(offer)}`).join(" Or: ");
  made.onpointerenter = made.onfocus = () => peek(made, buttons());
  made.onpointerleave = made.onblur = unpeek;
  // A finger cannot hover, so it sees the terms first and plays with a second tap.
  made.onclick = (click) =>
    actions.length > 1 || (isTap(click) && !isOpenAt(made)) ? openMenu(made, buttons()) : play(actions[0]);
  return made;
}

/** A move that looks possible and is not. It says why. */
function barredTarget(reason) {
  const made = element("button", { className: "target barred", tabIndex: -1, ariaLabel: reason });
  made.onpointerenter = () => peek(made, [element("p", {}, reason)]);
  made.onpointerleave = unpeek;
  made.onclick = () => openMenu(made, [element("p", { role: "status" }, reason)]);
  return made;
}

function markOf({ actions }, view, play, pinned) {
  if (!play) {
    const made = element("button", { className: "target", disabled: true, ariaHidden: "true" });
    made.dataset.actions = JSON.stringify(actions);
    return made;
  }
  const legal = actions.filter((name) => Object.hasOwn(view.moves, name));
  if (legal.length) return litTarget(legal, view, play, pinned.get(legal[0]));
  const barred = actions.find((name) => Object.hasOwn(view.obstacles, name));
  return barred ? barredTarget(view.obstacles[barred]) : null;
}

export function clearBoard() {
  closeMenu();
  board.replaceChildren();
  layout = null;
  drawn = new Map();
}

/**
 * Draw a frame. Without `play` it can only be looked at, and a tile in hand is shown only if
 * `preview` places it. With a `mover`, what has changed since the last frame is animated.
 * Returns the tile in hand and the section that changed most, where there are such.
 */
export function showBoard(frame, view, { play, preview, mover }) {
  closeMenu();
  if (!frame.panels.length) {
    const isSmall = frame.text.split("\n").every((line) => line.length <= SMALL_TEXT);
    clearBoard();
    board.append(element("pre", { className: isSmall ? "small" : "" }, frame.text));
    return {};
  }
  arrange(frame.panels);
  const pinned = play ? pins(view) : null;
  const shown = {};
  let most = 0;
  frame.panels.forEach((panel, index) => {
    const marks = panel.targets.flatMap((target) => {
      const mark = markOf(target, view, play, pinned);
      return mark ? [lay(mark, target, panel)] : [];
    });
    if (panel.tiling && (play || preview)) {
      const tile = new Tile(panel, play);
      tile.show(preview);
      tile.grid.inert = !play;
      marks.push(tile.grid);
      if (play) shown.tile = tile;
    }
    const motion = mover && drawn.has(panel.title) && compare(drawn.get(panel.title), panel.svg, mover);
    if (motion?.change) {
      marks.unshift(element("img", { className: "change", alt: "", src: asImage(motion.change) }));
      marks[0].style.setProperty("--colour", mover.colour);
      // Where a piece of the mover's has appeared, that is where the move was made.
      const weight = motion.size + (motion.change.includes(`fill="${mover.colour}"`) ? 100 : 0);
      if (weight > most) [most, shown.changed] = [weight, sections[index]];
    }
    paint(sections[index], panel, motion ? motion.moving : panel.svg);
    sections[index].querySelector(".marks").replaceChildren(...marks);
  });
  drawn = new Map(frame.panels.map(({ title, svg }) => [title, svg]));
  return shown;
}

/** Scroll to the first of these marks, unless it is in sight already. */
export function bringIntoView(selector) {
  const marks = sections.flatMap((section) => [...section.querySelectorAll(selector)]);
  const inSight = (mark) => {
    const { left, right, top, bottom } = mark.getBoundingClientRect();
    const corners = [[left + 3, top + 3], [right - 3, bottom - 3]];
    return corners.every(([x, y]) => document.elementFromPoint(x, y)?.closest(".marks"));
  };
  for (const pane of board.querySelectorAll(".wide .window")) {
    const lefts = marks.filter((mark) => pane.contains(mark)).map((mark) => mark.offsetLeft + mark.offsetWidth / 2);
    if (lefts.length) pane.scrollLeft = (Math.min(...lefts) + Math.max(...lefts) - pane.clientWidth) / 2;
  }
  if (!inSight(marks[0] ?? board)) marks[0]?.closest(".panel").scrollIntoView({ block: "nearest" });
}

/** Put each label on whatever plays that move. `labels` is a Map by action, best first. */
export function markAdvice(labels) {
  for (const mark of document.querySelectorAll("#session [data-actions]")) {
    const actions = JSON.parse(mark.dataset.actions);
    const best = [...labels.keys()].find((name) => actions.includes(name));
    if (best) mark.dataset.advice = labels.get(best);
  }
}
