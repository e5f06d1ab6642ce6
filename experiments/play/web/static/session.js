// One session: sends the people's commands, and decides which moment of the game is shown.

import { get, post, request, visit } from "./api.js";
import { bringIntoView, clearBoard, markAdvice, showBoard } from "./board.js";
import { byId, confirmed, download, element, notify, percent } from "./dom.js";
import { notePlayed } from "./gestures.js";
import { offerPointers } from "./pointers.js";
import { awaitReview, markStep, showReview } from "./review.js";
import { lastOwnStep, showLog, showRound, showScores } from "./standing.js";
import { TILE_KEYS } from "./tile.js";
import { showChoices, showCurtain, showHints, showPast, showResult } from "./turn.js";

const PACE = { change: 700, other: 350 }; // milliseconds that a move stays in sight
const STALE = 409;

let path = null; // of the session, on the server
let viewer = ""; // the seat of whoever has lifted the curtain
let view = null; // the server's last word on it; null behind a curtain
let step = 0; // the number of moves that the board shows
let tile = null;
let looks = 0; // rises with each change of what is shown, so that a late answer can be dropped
let tasks = Promise.resolve();
let waiting = 0; // tasks that have not ended

const at = (end = "") => `${path}${end}?viewer=${viewer}`;
const isNow = () => step === view.log.length;

/** Keys and clicks take effect in their order, however quickly they come. */
function enqueue(task) {
  const session = path;
  waiting += 1;
  document.body.ariaBusy = "true";
  const done = tasks.then(() => path === session && task()).finally(() => {
    waiting -= 1;
    if (!waiting) document.body.ariaBusy = null;
  });
  tasks = done.catch(() => {});
  return done.then(() => {}); // so that a failure is still reported
}

/** What sends a move for this position, and for no later one. */
function sender({ revision }) {
  return (fields) => {
    notePlayed();
    enqueue(() => view?.revision === revision && command(fields));
  };
}

/** Gives the section of the board that a rival's move has changed, if one has. */
function draw(frame, { following = false, remark, labels } = {}) {
  const hadFocus = document.activeElement.closest("#turn, #board, #menu");
  const entry = frame.step === step + 1 && view.log[step];
  step = frame.step;
  const isLive = isNow() && !view.ranks;
  const send = sender(view);
  const play = isLive && ((action) => send({ action }));
  const shown = showBoard(frame, view, { play, preview: labels?.keys().next().value, mover: entry && view.players[entry.seat] });
  tile = shown.tile;
  if (isLive) showChoices(view, tile, play, (limit) => send({ limit }));
  else if (isNow()) showResult(view, saveReplay, () => visit());
  else showPast(view, step, comeBack, { remark, following });
  showRound(frame);
  showScores(view, frame, isLive ? [view.seat] : following && entry && !isNow() ? [entry.seat] : frame.movers);
  showLog(view, step, following, lookAt);
  markStep(step);
  if (labels) markAdvice(labels);
  if (!isNow()) shown.changed?.scrollIntoView({ block: "nearest" });
  bringIntoView(isLive ? ".target:not(.barred), .tiling" : "[data-advice], .tiling");
  byId("undo").disabled = !view.canUndo;
  byId("hint").disabled = Boolean(view.ranks);
  byId("back").disabled = step === 0;
  byId("forward").disabled = isNow();
  if (hadFocus) byId("turn").focus({ preventScroll: true });
  return shown.changed;
}

/** Show the position after this many moves. Gives null if something else was shown meanwhile. */
async function lookAt(wanted, options) {
  const look = ++looks;
  const isPast = wanted < view.log.length;
  const frame = isPast ? await get(at(`/frames/${Math.max(wanted, 0)}`)) : view.frame;
  return look === looks ? { look, changed: draw(frame, options) } : null;
}

async function comeBack() {
  await lookAt(view.log.length);
  if (!byId("review").hidden) byId("review").scrollIntoView();
}

/** Play through the moves after the one that is shown. */
async function follow(shown) {
  while (shown && !isNow()) {
    const isRivals = view.log[step - 1]?.seat !== view.seat;
    await new Promise((resume) => setTimeout(resume, shown.changed && isRivals ? PACE.change : PACE.other));
    shown = shown.look === looks && (await lookAt(step + 1, { following: true }));
  }
}

async function review() {
  const asked = view;
  awaitReview();
  const found = await get(at("/review"));
  if (view !== asked) return;
  showReview(view, found, lookAt);
  if (isNow()) byId("review").scrollIntoView();
}

/** Take all that the last viewer saw off the page. */
function clear() {
  view = tile = null;
  looks += 1;
  clearBoard();
  for (const id of ["prompt", "warning", "latest", "choices", "coach", "players", "scores", "log", "menu", "review", "curtain"]) {
    byId(id).replaceChildren();
  }
  byId("session").hidden = byId("curtain").hidden = true;
  document.body.classList.remove("playing");
}

/** Show the server's answer. If the rivals are followed, begin at the step that `from` gives. */
async function accept(next, from = ({ log }) => log.length) {
  document.title = byId("title").textContent = next.title;
  if ("curtain" in next) {
    clear();
    viewer = "";
    return showCurtain(next, () => {
      notePlayed();
      viewer = next.curtain;
      enqueue(() => refresh(lastOwnStep));
    });
  }
  const isNew = !view;
  view = next;
  if (isNew) reveal();
  const hasReview = view.ranks?.length > 1; // alone, there is no chance to win
  byId("review").hidden = !hasReview;
  if (hasReview) review();
  if (view.unsaved) notify("The server cannot keep this game on disk. Use Save before you stop it.");
  follow(await lookAt(byId("follow").checked ? from(view) : view.log.length, { following: true }));
}

function reveal() {
  const paragraphs = view.rules.length ? view.rules : ["This game has no summary of its rules."];
  byId("rules-text").replaceChildren(
    ...paragraphs.map((text) => element("p", {}, text)),
    ...view.notes.map((text) => element("p", { className: "quiet" }, text)),
  );
  offerPointers(view.isFirst && !lastOwnStep(view));
  byId("curtain").hidden = true;
  byId("session").hidden = false;
  document.body.classList.add("playing");
}

async function refresh(from) {
  const asked = path;
  const next = await get(at());
  if (path === asked) await accept(next, from);
}

async function command(fields) {
  const [sentTo, before] = [path, view.log.length];
  try {
    const next = await post(at(), { revision: view.revision, ...fields });
    if (path !== sentTo) return;
    notify();
    if (!next.caution) await accept(next, fields.undo ? undefined : () => before + 1);
    else if ((await confirmed(next.caution)) && path === sentTo) {
      notePlayed();
      await command({ ...fields, confirmed: true });
    }
  } catch (error) {
    if (error.status === STALE) await refresh();
    throw error;
  }
}

async function advise() {
  if (view.ranks) return;
  if (!isNow()) await comeBack();
  const look = looks;
  byId("coach").replaceChildren(element("p", { className: "quiet" }, "The coach is thinking…"));
  const { hints, revision } = await get(at("/hints"));
  if (look !== looks) return;
  if (revision !== view.revision) return refresh();
  const send = sender(view);
  markAdvice(new Map(hints.map(({ name, win }, index) => [name, `${index ? "or" : "best"} ${win === null ? "" : percent(win)}`])));
  showHints(hints, (action) => send({ action }), tile);
  tile?.show(hints[0]?.name);
  bringIntoView("[data-advice], .tiling");
}

async function save() {
  download(`${view.game}-game.json`, await (await request(`${path}/save`)).blob());
  notify("Saved. The file holds everyone's secrets and the chance to come, so do not read it if you mean to play on.");
}

async function saveReplay() {
  notify("Drawing every position of the game…");
  download(`${view.game}-replay.html`, await (await request(`${path}/replay`)).blob());
  notify();
}

const TASKS = {
  undo: () => view.canUndo && command({ undo: true }),
  hint: advise,
  save,
  back: () => lookAt(step - 1),
  forward: () => lookAt(step + 1),
};
const SHORTCUTS = { u: "undo", h: "hint", arrowleft: "back", arrowright: "forward" };

function onKey(event) {
  const { target } = event;
  const key = event.key.toLowerCase();
  if (!view || event.altKey || event.ctrlKey || event.metaKey) return;
  if (target.closest("input[type=number], dialog")) return;
  if (key === "enter") return target.closest("button, summary") || tile?.put();
  if (!(key in SHORTCUTS || TILE_KEYS.includes(key))) return;
  if (tile) event.preventDefault();
  // What a key means is decided when its turn comes.
  enqueue(() => view && !tile?.press(key) && TASKS[SHORTCUTS[key]]?.());
}

export function openSession(id) {
  path = `sessions/${encodeURIComponent(id)}`;
  // Someone who has not moved yet sees how the rivals began.
  return enqueue(() => refresh((first) => (lastOwnStep(first) ? first.log.length : 0)));
}

export function closeSession() {
  path = null;
  viewer = "";
  byId("confirm").close();
  clear();
}

for (const id in TASKS) byId(id).onclick = () => enqueue(() => view && TASKS[id]());
byId("show-rules").onclick = () => byId("rules").showModal();
byId("follow").checked = localStorage.follow !== "false";
byId("follow").onchange = ({ target }) => (localStorage.follow = target.checked);
addEventListener("keydown", onKey);
