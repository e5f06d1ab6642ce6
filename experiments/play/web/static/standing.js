// The round track, the players and their scores, and the log.

import { byId, chip, element } from "./dom.js";

const TRACK_SHOWN = 20; // rounds
const SECRET = "Secret until the end";

const log = byId("log");
let current = null; // the log's line for the move that is shown

const centreLog = () => (log.scrollTop = (current?.offsetTop ?? 0) - log.clientHeight / 2);
new ResizeObserver(centreLog).observe(log);

export function showRound({ round, track, roundNumber }) {
  const when = (number) => (number < roundNumber ? "past" : number === roundNumber ? "now" : "");
  const steps = track.map((label, number) => element("span", { className: when(number) }, label));
  const first = Math.max(Math.min(roundNumber - 2, steps.length - TRACK_SHOWN), 0);
  byId("round").textContent = round;
  byId("track").replaceChildren(...steps.slice(first, first + TRACK_SHOWN));
}

/** `movers` are the seats to mark as being on turn. */
export function showScores({ players, seat: own }, { scores }, movers) {
  byId("players").replaceChildren(...players.map((player, seat) => {
    const points = Object.values(scores).map((bySeat) => bySeat[seat]);
    const total = points.reduce((sum, each) => sum + (each ?? 0), 0) + (points.includes(null) ? "+" : "");
    const title = `${player.name}${player.agent && ` (${player.agent})`}`;
    const className = movers.includes(seat) ? "moving" : "";
    const item = element("li", { className, title }, chip(player), element("b", {}, total), element("small", {}, player.name));
    item.style.setProperty("--colour", player.colour);
    return item;
  }));
  const cell = (points, seat) =>
    element("td", { className: seat === own ? "own" : "", title: points === null ? SECRET : "" }, String(points ?? "?"));
  const rows = Object.entries(scores).map(([part, points]) =>
    element("tr", {}, element("th", { scope: "row" }, part), ...points.map(cell)));
  const heads = players.map((player) => element("th", { scope: "col", title: player.name }, chip(player)));
  byId("scores").replaceChildren(
    element("thead", {}, element("tr", {}, element("td"), ...heads)),
    element("tbody", {}, ...rows),
  );
}

/** The number of moves up to the viewer's last one. */
export const lastOwnStep = (view) => view.log.findLastIndex(({ seat }) => seat === view.seat) + 1;

/** `step` is the number of moves that the board shows. Later ones are left out while `following`. */
export function showLog(view, step, following, lookAt) {
  const entries = following ? view.log.slice(0, step) : view.log;
  const fresh = lastOwnStep(view);
  current = null;
  const items = entries.flatMap(({ seat, round, text }, index) => {
    const item = element("li", { className: index >= fresh ? "fresh" : "", onclick: () => lookAt(index + 1) }, text);
    item.style.borderColor = view.players[seat].colour;
    if (index + 1 === step) current = item;
    if (round === entries[index - 1]?.round) return [item];
    return [element("li", { className: "round", onclick: () => lookAt(index) }, round), item];
  });
  log.replaceChildren(...items);
  if (step < view.log.length) current?.setAttribute("aria-current", "step");
  centreLog();
}
