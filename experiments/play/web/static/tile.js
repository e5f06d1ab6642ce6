// A tile in hand. It is turned and flipped, and always lies on the legal place nearest the pointer.

import { button, element, lay } from "./dom.js";
import { isTap } from "./gestures.js";

const STEPS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
export const TILE_KEYS = [...Object.keys(STEPS), "r", "f"];

const turned = (cells) => cells.map(([x, y]) => [-y, x]);
const flipped = (cells) => cells.map(([x, y]) => [-x, y]);
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** Equal for two sets of cells that differ only in where they lie. */
function shapeOf(cells) {
  const [left, top] = [0, 1].map((axis) => Math.min(...cells.map((cell) => cell[axis])));
  return cells.map(([x, y]) => `${x - left},${y - top}`).sort().join(" ");
}

export class Tile {
  constructor(panel, play) {
    const { x, y, side, columns, rows, placements } = (this.tiling = panel.tiling);
    this.places = Object.entries(placements).map(([name, cells]) => ({
      name,
      cells,
      shape: shapeOf(cells),
      centre: [0, 1].map((axis) => mean(cells.map((cell) => cell[axis] + 0.5))),
    }));
    this.put = () => play(this.place.name);
    this.grid = element("div", { className: "tiling" });
    lay(this.grid, { x, y, width: columns * side, height: rows * side }, panel);
    this.grid.onpointermove = (event) => event.pointerType === "mouse" && this.point(event);
    this.grid.onclick = (event) => {
      const before = this.place;
      this.point(event);
      // A first tap shows where it would lie, and a second one there lays it.
      if (!isTap(event) || (this.wasTapped && this.place === before)) this.put();
      this.wasTapped = true;
    };
    this.aim = [columns / 2, rows / 2];
    this.settle(this.places[0].shape);
  }

  controls() {
    const turn = button("Turn (R)", () => this.turn());
    const flip = button("Flip (F)", () => this.flip());
    turn.disabled = flip.disabled = this.places.every(({ shape }) => shape === this.place.shape);
    const help = "Move it over your grid and click, or tap a spot twice.";
    return [
      element("p", { className: "quiet" }, help),
      element("div", { className: "row" }, turn, flip, button("Place", this.put, "primary")),
    ];
  }

  /** Whether the key was one of the tile's. */
  press(key) {
    if (key in STEPS) this.nudge(STEPS[key]);
    else if (key === "r") this.turn();
    else if (key === "f") this.flip();
    else return false;
    return true;
  }

  turn() {
    this.reshape(turned(this.place.cells));
  }

  flip() {
    this.reshape(flipped(this.place.cells));
  }

  /** Take these cells' shape, turning on past any that fits nowhere. */
  reshape(cells) {
    for (let turns = 0; turns < 4; turns += 1, cells = turned(cells)) {
      if (this.places.some(({ shape }) => shape === shapeOf(cells))) return this.settle(shapeOf(cells));
    }
  }

  point({ clientX, clientY }) {
    const { left, top, width, height } = this.grid.getBoundingClientRect();
    const { columns, rows } = this.tiling;
    this.aim = [((clientX - left) / width) * columns, ((clientY - top) / height) * rows];
    this.settle(this.place.shape);
  }

  nudge([across, down]) {
    const [x, y] = this.place.centre;
    const isAhead = ({ centre }) => (centre[0] - x) * across + (centre[1] - y) * down > 0.5;
    this.aim = [x + across, y + down];
    this.settle(this.place.shape, isAhead);
    this.aim = this.place.centre;
  }

  settle(shape, isWanted = () => true) {
    const distance = ({ centre }) => Math.hypot(centre[0] - this.aim[0], centre[1] - this.aim[1]);
    const fitting = this.places.filter((place) => place.shape === shape && isWanted(place));
    this.show(fitting.sort((a, b) => distance(a) - distance(b))[0]?.name);
  }

  /** Lay it as this action would. Any other action leaves it where it is. */
  show(action) {
    this.place = this.places.find(({ name }) => name === action) ?? this.place;
    const size = { width: this.tiling.columns, height: this.tiling.rows };
    const cells = this.place.cells.map(([x, y]) => lay(element("div"), { x, y, width: 1, height: 1 }, size));
    for (const cell of cells) cell.style.background = this.tiling.colour;
    this.grid.replaceChildren(...cells);
  }
}
