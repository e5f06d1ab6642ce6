// The box that says what is to be decided, with the moves that have no shape on the board.

import { isNarrow, pins } from "./board.js";
import { button, byId, chip, element, percent } from "./dom.js";
import { moveButton } from "./moves.js";
import { lastOwnStep } from "./standing.js";

const LATEST_SHOWN = 2; // lines of the log, on a phone

const quiet = (text) => element("p", { className: "quiet" }, text);

/** `player` is whose move it is about, if anyone's. */
function show({ player, prompt, warning = "", latest = "" }, ...choices) {
  byId("prompt").replaceChildren(player ? chip(player) : "", prompt);
  byId("turn").style.setProperty("--colour", player?.colour ?? "transparent");
  byId("warning").textContent = warning;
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
  const pinned = pins(view);
  const numbered = (name, offer) => (pinned.has(name) ? { ...offer, title: `${pinned.get(name)}: ${offer.title}` } : offer);
  const buttons = (names) => names.map((name) => moveButton(name, numbered(name, view.moves[name]), play));
  const names = Object.keys(view.moves);
  const isOnBoard = (name) => drawn.has(name) && !view.moves[name].button && !(isNarrow() && pinned.has(name));
  const listed = names.filter(isOnBoard);
  const summary = element("summary", {}, `Lit on the board: ${listed.length} ${listed.length > 1 ? "moves" : "move"}`);
  const reasons = new Set(Object.entries(view.obstacles).filter(([name]) => !drawn.has(name)).map(([, reason]) => reason));
  const player = view.players[view.seat];
  const isShared = view.players.filter(({ agent }) => !agent).length > 1;
  show(
    {
      player,
      prompt: `${isShared ? `${player.name}: ` : ""}${view.prompt || "Your move."}`,
      warning: view.warning,
      latest: view.log.slice(lastOwnStep(view)).slice(-LATEST_SHOWN).map(({ text }) => text).join(" "),
    },
    ...buttons(names.filter((name) => !listed.includes(name))),
    ...(tile?.controls() ?? []),
    view.bidding && highestBid(view.bidding, bid),
    ...[...reasons].map(quiet),
    listed.length && element("details", {}, summary, ...buttons(listed)),
  );
}

export function showPast(view, step, comeBack, { remark, following }) {
  const entry = view.log[step - 1];
  const back = view.ranks ? "Go to the result" : following ? "Skip to my move" : "Go to my move";
  show(
    { player: remark ? null : view.players[entry?.seat], prompt: remark ?? entry?.text ?? "The start." },
    !following && quiet(`After move ${step} of ${view.log.length}.`),
    button(back, comeBack, following ? "" : "primary"),
  );
}

export function showResult({ ranks, players, seat, reckoning }, saveReplay, leave) {
  const winners = players.filter((_, each) => ranks[each] === 1);
  const names = new Intl.ListFormat("en-GB").format(winners.map(({ name }) => name));
  const isAlone = players.filter(({ agent }) => !agent).length === 1;
  const place = isAlone && ranks[seat] > 1 ? ` You finished in place ${ranks[seat]} of ${ranks.length}.` : "";
  const result = ranks.length > 1 ? `${names} ${winners.length > 1 ? "shared the win" : "won"}.${place}` : "";
  show(
    { player: winners[0], prompt: `The game is over. ${result}` },
    button("Save a replay page", saveReplay),
    button("New game", leave, "primary"),
    ...reckoning.map(quiet),
  );
}

export function showHints(hints, play, tile) {
  const heading = hints.length ? "The coach's choice, and your chance to win:" : "You have only one move.";
  const lines = hints.map(({ name, title, win }) => {
    const line = button(title, () => play(name), "move");
    line.onpointerenter = line.onfocus = () => tile?.show(name);
    if (win !== null) line.append(element("b", {}, percent(win)));
    return line;
  });
  byId("coach").replaceChildren(quiet(heading), ...lines);
  byId("coach").scrollIntoView({ block: "nearest" });
}

/** Between two people's turns. It holds only what everyone may see. */
export function showCurtain({ players, curtain, told }, lift) {
  const player = players[curtain];
  const ready = button(`I am ${player.name}`, lift, "primary");
  const heading = element("h2", {}, `Pass the screen to ${player.name}`);
  byId("curtain").replaceChildren(chip(player), heading, element("div", {}, ...told.map(quiet)), ready);
  byId("curtain").hidden = false;
  ready.focus();
}
