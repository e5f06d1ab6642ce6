// The box that says what is to be decided, with the moves that have no shape on the board.

import { button, byId, element, percent } from "./dom.js";
import { moveButton } from "./moves.js";

const isMine = (view) => (entry) => entry.seat === view.seat;

function show(prompt, latest, ...choices) {
  byId("prompt").textContent = prompt;
  byId("latest").textContent = latest;
  byId("choices").replaceChildren(...choices.filter(Boolean));
  byId("coach").replaceChildren();
}

function highestBid({ least, most, step }, bid) {
  const amount = element("input", { type: "number", min: least, max: most, step, required: true });
  amount.value = Math.min(least + 3 * step, most);
  const onsubmit = (event) => {
    event.preventDefault();
    bid(amount.valueAsNumber);
  };
  const label = element("label", {}, "Or bid up to ", amount);
  const help = element("small", {}, "It raises for you, and passes if the price goes beyond that.");
  return element("form", { className: "row", onsubmit }, label, element("button", {}, "Go"), help);
}

export function showChoices(view, tile, play, bid) {
  const drawn = new Set(view.frame.panels.flatMap((panel) => panel.targets).flatMap((target) => target.actions));
  const buttons = (names) => names.map((name) => moveButton(name, view.moves[name], play));
  const names = Object.keys(view.moves);
  const listed = names.filter((name) => drawn.has(name) && !view.moves[name].button);
  const summary = element("summary", {}, `Lit on the board: ${listed.length} ${listed.length > 1 ? "moves" : "move"}`);
  const since = view.log.slice(view.log.findLastIndex(isMine(view)) + 1);
  show(
    view.prompt || "Your move.",
    since.map((entry) => entry.text).join(" "),
    ...buttons(names.filter((name) => !listed.includes(name))),
    ...(tile?.controls() ?? []),
    view.bidding && highestBid(view.bidding, bid),
    listed.length && element("details", {}, summary, ...buttons(listed)),
  );
}

export function showPast(view, step, comeBack, remark) {
  const told = remark ?? view.log[step - 1]?.text ?? "The start.";
  const where = element("p", { className: "quiet" }, `After move ${step} of ${view.log.length}.`);
  show(told, "", where, button(view.ranks ? "Back to the result" : "Go to my move", comeBack, "primary"));
}

export function showResult(view, saveReplay, leave) {
  const { ranks, seat } = view;
  const winners = [...ranks.keys()].filter((each) => ranks[each] === 1);
  const own = winners.length > 1 ? "You share the win." : "You win.";
  const lost = `Seat ${winners.join(" and seat ")} ${winners.length > 1 ? "win" : "wins"}. You finish in place ${ranks[seat]} of ${ranks.length}.`;
  const result = ranks.length === 1 ? "" : ranks[seat] === 1 ? own : lost;
  show(`The game is over. ${result}`, "", button("Save a replay page", saveReplay), button("New game", leave, "primary"));
}

export function showHints(hints, play, tile) {
  const heading = hints.length ? "Best moves, and your chance to win:" : "You have only one move.";
  const lines = hints.map(({ name, title, win }, index) => {
    const line = button(`${index + 1}. ${title}`, () => play(name), "move");
    line.onpointerenter = line.onfocus = () => tile?.show(name);
    if (win !== null) line.append(element("b", {}, percent(win)));
    return line;
  });
  byId("coach").replaceChildren(element("p", { className: "quiet" }, heading), ...lines);
  byId("turn").scrollTop = byId("turn").scrollHeight;
}
