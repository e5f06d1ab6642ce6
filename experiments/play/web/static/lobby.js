// The start page: a new game, or one of those that are kept.

import { get, post, visit } from "./api.js";
import { button, byId, chip, element, notify } from "./dom.js";

const LONGEST_NAME = 24;

const form = byId("setup");
const seats = byId("seats");

/** Give a list its choices, keeping what was chosen if that is still among them. */
function offer(select, values, fallback = values[0], label = String) {
  const kept = values.find((value) => String(value) === select.value) ?? fallback;
  select.replaceChildren(...values.map((value) => new Option(label(value), value)));
  select.value = kept;
}

function seatRow(seat) {
  const title = `Player ${seat + 1}`;
  const who = element("select", { ariaLabel: title }, new Option("a person", "person"), new Option("an agent", "agent"));
  who.value = seat ? "agent" : "person";
  const name = element("input", { ariaLabel: `${title}'s name`, placeholder: "Name (optional)", maxLength: LONGEST_NAME });
  return element("div", {}, element("span", {}, title), who, name);
}

function fill(games) {
  const fields = form.elements;
  const named = (name) => games.find((game) => game.name === name);
  offer(fields.game, games.map((game) => game.name), undefined, (name) => named(name).title);
  const { variants } = named(fields.game.value);
  offer(fields.variant, variants.map((variant) => variant.name));
  const variant = variants[fields.variant.selectedIndex];
  offer(fields.players, variant.counts, variant.players);
  offer(fields.opponent, variant.opponents);
  const count = Number(fields.players.value);
  while (seats.children.length < count) seats.append(seatRow(seats.children.length));
  while (seats.children.length > count) seats.lastChild.remove();
  for (const row of seats.children) row.lastChild.hidden = row.querySelector("select").value === "agent";
  warnOfTraining();
}

function choice() {
  const fields = Object.fromEntries(new FormData(form));
  const rows = [...seats.children].map((row, seat) => ({ seat, input: row.lastChild }));
  const people = rows.filter(({ input }) => !input.hidden).map(({ seat, input }) => ({ seat, name: input.value }));
  return { ...fields, players: Number(fields.players), people };
}

async function warnOfTraining() {
  const asked = choice();
  const { trains } = await post("training", asked);
  if (JSON.stringify(asked) === JSON.stringify(choice())) byId("training").hidden = !trains;
}

async function start(event) {
  event.preventDefault();
  const submit = form.querySelector("button");
  submit.disabled = true;
  try {
    await warnOfTraining();
    notify(byId("training").hidden
      ? "Setting up. A game's first use on this machine can take a minute."
      : "The expert is learning these rules. The game starts when it has.");
    visit((await post("sessions", choice())).id);
  } finally {
    submit.disabled = false;
  }
}

function keptGame({ id, time, fault, title, round, over, agent, players }) {
  const when = new Date(1000 * time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  if (fault) return element("li", { className: "quiet" }, `${when}: this game cannot be opened. ${fault}`);
  const open = button(element("span", {}, element("b", {}, title), ` · ${over ? "Finished" : round}`), () => visit(id));
  const scores = players.map((player) => element("span", {}, chip(player), ` ${player.name} `, element("b", {}, String(player.score))));
  open.append(element("span", { className: "row" }, ...scores), element("small", {}, agent ? `${when}, against ${agent}` : when));
  return element("li", {}, open);
}

export async function showLobby() {
  const { games } = await get("lobby");
  form.onchange = ({ target }) => {
    // Another game brings its own usual number of players.
    if (target === form.elements.game) form.elements.players.value = form.elements.opponent.value = "";
    fill(games);
  };
  form.onsubmit = start;
  fill(games);
  document.title = byId("title").textContent = "meeple-sim";
  byId("lobby").hidden = false;
  const kept = (await get("sessions")).games;
  byId("recent").hidden = !kept.length;
  byId("recent-games").replaceChildren(...kept.map(keptGame));
}
