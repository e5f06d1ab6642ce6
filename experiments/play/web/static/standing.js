// The scores by part, and the log.

import { byId, element, seatChip } from "./dom.js";

const log = byId("log");
let current = null; // the log's line for the move that is shown

const centreLog = () => (log.scrollTop = (current?.offsetTop ?? 0) - log.clientHeight / 2);
new ResizeObserver(centreLog).observe(log);

export function showScores(view, { scores, movers }) {
  const seats = [...view.names.keys()];
  const own = (seat) => (seat === view.seat ? "own" : "");
  const row = (title, texts, tip = "") =>
    element("tr", {}, element("th", { scope: "row" }, title), ...texts.map((text, seat) =>
      element("td", { className: own(seat), title: text.includes("?") ? tip : "" }, text)));
  const heads = seats.map((seat) => {
    const moving = movers.includes(seat);
    const name = element("small", {}, view.names[seat].split(":")[0]);
    const title = `Seat ${seat}: ${view.names[seat]}${moving ? ", to move" : ""}`;
    const className = `${own(seat)} ${moving ? "moving" : ""}`;
    return element("th", { scope: "col", className, title }, seatChip(seat, view.colours[seat]), name);
  });
  const secret = "Secret until the end";
  const parts = Object.entries(scores).map(([part, points]) => row(part, points.map((each) => String(each ?? "?")), secret));
  const totals = seats.map((seat) => {
    const points = Object.values(scores).map((bySeat) => bySeat[seat]);
    return points.reduce((sum, each) => sum + (each ?? 0), 0) + (points.includes(null) ? "+?" : "");
  });
  byId("scores").replaceChildren(
    element("thead", {}, element("tr", {}, element("td"), ...heads)),
    element("tbody", {}, ...parts),
    element("tfoot", {}, row("Score", totals, secret)),
  );
}

/** `step` is the number of moves that the board shows. Later ones are left out while `following`. */
export function showLog(view, step, following, lookAt) {
  const entries = following ? view.log.slice(0, step) : view.log;
  current = null;
  const items = entries.flatMap(({ seat, round, text }, index) => {
    const className = `${index >= (view.undoStep ?? 0) ? "fresh" : ""} ${seat === view.seat ? "own" : ""}`;
    const item = element("li", { className, onclick: () => lookAt(index + 1) }, text);
    item.style.borderColor = view.colours[seat];
    if (index + 1 === step) current = item;
    if (round === entries[index - 1]?.round) return [item];
    return [element("li", { className: "round", onclick: () => lookAt(index) }, round), item];
  });
  log.replaceChildren(...items);
  if (step < view.log.length) current?.setAttribute("aria-current", "step");
  centreLog();
}
