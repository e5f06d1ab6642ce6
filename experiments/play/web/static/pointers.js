// A few pointers for a first game, until they are closed.

import { byId } from "./dom.js";

const POINTERS = [
  "Shapes with a blue frame are your moves. Point at one, or tap it once, to see its cost and gain.",
  "A shape with no frame tells you why it is closed to you. Rules has the whole game in short.",
  "Hint asks the coach, and Undo takes a move back. Your game is saved after every move.",
];

let number = 0;

function show() {
  byId("pointer").hidden = number >= POINTERS.length;
  byId("pointer-text").textContent = POINTERS[number] ?? "";
  byId("pointer-next").hidden = number + 1 >= POINTERS.length;
}

export function offerPointers(isFirstGame) {
  number = isFirstGame && !localStorage.pointersClosed ? 0 : POINTERS.length;
  show();
}

byId("pointer-next").onclick = () => {
  number += 1;
  show();
};
byId("pointer-close").onclick = () => {
  localStorage.pointersClosed = true;
  offerPointers(false);
};
