// One session: sends the person's commands, and decides which moment of the game is shown.

import { get, post, request, visit } from "./api.js";
import { bringIntoView, markAdvice, showBoard } from "./board.js";
import { byId, download, element, notify, percent } from "./dom.js";
import { awaitReview, markStep, showReview } from "./review.js";
import { showLog, showScores } from "./standing.js";
import { showChoices, showHints, showPast, showResult } from "./turn.js";

const PACE = 800; // milliseconds that a rival's move stays in sight
const STALE = 409;

let path = null; // of the session, on the server
let view = null; // the server's last word on it
let step = 0; // the number of moves that the board shows
let tile = null;
let looks = 0; // rises with each change of what is shown, so that a late answer can be dropped

const isNow = () => step === view.log.length;
const play = (action) => command({ action });

function draw(frame, { following = false, remark, labels } = {}) {
  const hadFocus = document.activeElement.closest("#turn, #board, #menu");
  step = frame.step;
  const isLive = isNow() && !view.ranks;
  tile = showBoard(frame, view.moves, isLive && play, labels?.keys().next().value);
  if (isLive) showChoices(view, tile, play, (limit) => command({ limit }));
  else if (isNow()) showResult(view, saveReplay, () => visit());
  else showPast(view, step, comeBack, remark);
  showScores(view, frame);
  showLog(view, step, following, lookAt);
  markStep(step);
  if (labels) markAdvice(labels);
  bringIntoView(isLive ? ".target, .tiling" : "[data-advice], .tiling");
  byId("round").textContent = frame.round;
  byId("undo").disabled = view.undoStep === null;
  byId("hint").disabled = !isLive;
  byId("back").disabled = step === 0;
  byId("forward").disabled = isNow();
  if (hadFocus) byId("turn").focus({ preventScroll: true });
}

/** Show the position after this many moves. Gives false if something else was shown meanwhile. */
async function lookAt(wanted, options) {
  const look = ++looks;
  const isPast = wanted < view.log.length;
  const frame = isPast ? await get(`${path}/frames/${Math.max(wanted, 0)}`) : view.frame;
  if (look === looks) draw(frame, options);
  return look === looks;
}

async function comeBack() {
  await lookAt(view.log.length);
  if (!byId("review").hidden) byId("review").scrollIntoView();
}

async function follow(from) {
  for (let next = from; await lookAt(next, { following: true }); next += 1) {
    const look = looks;
    if (isNow()) return;
    await new Promise((resume) => setTimeout(resume, PACE));
    if (look !== looks) return;
  }
}

async function review() {
  const asked = view;
  awaitReview();
  byId("review").scrollIntoView();
  const found = await get(`${path}/review`);
  if (view === asked) showReview(view, found, lookAt);
}

function accept(next, from = next.log.length) {
  view = next;
  const hasReview = view.ranks?.length > 1; // alone, there is no chance to win
  byId("review").hidden = !hasReview;
  follow(from);
  if (hasReview) review();
  if (view.unsaved) notify("The server cannot keep this game on disk. Use Save before you stop it.");
}

async function command(fields) {
  if (document.body.ariaBusy) return;
  const [sentTo, before] = [path, view.log.length];
  document.body.ariaBusy = "true";
  try {
    const next = await post(path, { revision: view.revision, ...fields });
    notify();
    if (path === sentTo) accept(next, byId("follow").checked ? before + 1 : undefined);
  } catch (error) {
    if (error.status === STALE) accept(await get(path));
    throw error;
  } finally {
    document.body.ariaBusy = null;
  }
}

async function advise() {
  const look = looks;
  byId("coach").replaceChildren(element("p", { className: "quiet" }, "The coach is thinking…"));
  const { hints, revision } = await get(`${path}/hints`);
  if (look !== looks) return;
  if (revision !== view.revision) return accept(await get(path));
  const label = (win, index) => `${index + 1}${win === null ? "" : `: ${percent(win)}`}`;
  markAdvice(new Map(hints.map(({ name, win }, index) => [name, label(win, index)])));
  showHints(hints, play, tile);
  tile?.show(hints[0]?.name);
  bringIntoView("[data-advice], .tiling");
}

async function save() {
  download(`${view.game}-game.json`, await (await request(`${path}/save`)).blob());
  notify("Saved. The file holds every seat's secrets and the chance to come, so do not read it if you mean to play on.");
}

async function saveReplay() {
  notify("Drawing every position of the game…");
  download(`${view.game}-replay.html`, await (await request(`${path}/replay`)).blob());
  notify();
}

function onKey(event) {
  const { key, target } = event;
  if (!view || event.altKey || event.ctrlKey || event.metaKey) return;
  if (target.closest("input[type=number], dialog")) return;
  const shortcut = { u: "undo", h: "hint", arrowleft: "back", arrowright: "forward" }[key.toLowerCase()];
  if (tile?.press(key, target.closest("button, summary"))) event.preventDefault();
  else if (shortcut) byId(shortcut).click();
}

export async function openSession(id) {
  const opened = (path = `sessions/${encodeURIComponent(id)}`);
  const first = await get(path);
  if (path !== opened) return;
  document.title = byId("title").textContent = first.title;
  byId("rules-text").replaceChildren(
    ...(first.rules.length ? first.rules : ["This game has no summary of its rules."]).map((text) => element("p", {}, text)),
    ...first.notes.map((text) => element("p", { className: "quiet" }, text)),
  );
  byId("session").hidden = false;
  accept(first);
}

export function closeSession() {
  path = view = tile = null;
  looks += 1;
  byId("session").hidden = true;
}

const onClick = (id, act) => (byId(id).onclick = () => view && act());
onClick("undo", () => command({ undo: true }));
onClick("hint", advise);
onClick("save", save);
onClick("back", () => lookAt(step - 1));
onClick("forward", () => lookAt(step + 1));
onClick("show-rules", () => byId("rules").showModal());
byId("follow").checked = localStorage.follow === "true";
byId("follow").onchange = ({ target }) => (localStorage.follow = target.checked);
addEventListener("keydown", onKey);
// The second half of a double click would land on the next position, and play there.
const isSecondClick = ({ detail, target }) => detail > 1 && target.closest(".move, .marks");
addEventListener("click", (event) => isSecondClick(event) && event.stopPropagation(), true);
