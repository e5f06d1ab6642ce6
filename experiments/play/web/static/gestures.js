// A gesture that has played a move is not obeyed twice: the second half of a double click, tap or
// Enter would land on the next position, and play there.

const REPEAT = 350; // milliseconds
const NEAR = 12; // pixels

let current = null;
let played = null; // the last gesture, if it played a move
let pointerType = "mouse";

function watch(event, gesture, repeats) {
  if (played && repeats(played, event.timeStamp - played.time)) {
    played.time = event.timeStamp;
    event.preventDefault();
    event.stopImmediatePropagation();
  } else {
    played = null;
    current = { ...gesture, time: event.timeStamp };
  }
}

addEventListener("click", (event) => {
  const { detail, clientX: x, clientY: y } = event;
  const isNear = (first) => Math.hypot(first.x - x, first.y - y) < NEAR;
  // A key that presses a button makes a click too, with no detail.
  if (detail) watch(event, { x, y }, (first, gap) => isNear(first) && (detail > 1 || gap < REPEAT));
}, true);

addEventListener("keydown", (event) => {
  const { key, repeat } = event;
  watch(event, { key }, (first, gap) => first.key === key && (repeat || gap < REPEAT));
}, true);

// Not every browser's click says what made it.
addEventListener("pointerdown", (event) => (pointerType = event.pointerType), true);

export const notePlayed = () => (played = current);
export const isTap = (click) => click.detail > 0 && pointerType === "touch";
