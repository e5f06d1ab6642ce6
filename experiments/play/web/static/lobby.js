// The start page: a new game, or one of those in progress.

import { get, post, visit } from "./api.js";
import { button, byId, element, notify } from "./dom.js";

/** Give a list its choices, keeping what was chosen if that is still among them. */
function offer(select, values, fallback = values[0], label = String) {
  const kept = values.find((value) => String(value) === select.value) ?? fallback;
  select.replaceChildren(...values.map((value) => new Option(label(value), value)));
  select.value = kept;
}

function fill(fields, games) {
  const named = (name) => games.find((game) => game.name === name);
  offer(fields.game, games.map((game) => game.name), undefined, (name) => named(name).title);
  const { variants } = named(fields.game.value);
  offer(fields.variant, variants.map((variant) => variant.name));
  const variant = variants[fields.variant.selectedIndex];
  offer(fields.players, variant.counts, variant.players);
  const seats = [...Array(Number(fields.players.value)).keys()];
  offer(fields.seat, seats, 0, (seat) => `seat ${seat}`);
  offer(fields.opponent, variant.opponents);
}

async function start(event) {
  event.preventDefault();
  const choice = Object.fromEntries(new FormData(event.target));
  notify("Setting up. A game's first use on this machine can take a minute.");
  event.submitter.disabled = true;
  try {
    const numbers = { players: Number(choice.players), seat: Number(choice.seat) };
    visit((await post("sessions", { ...choice, ...numbers })).id);
  } finally {
    event.submitter.disabled = false;
  }
}

function recentGame({ id, game, moves, time }, games) {
  const title = games.find(({ name }) => name === game)?.title ?? game;
  const when = new Date(1000 * time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const open = button(title, () => visit(id));
  open.append(element("small", {}, `${moves} moves, last played ${when}`));
  return element("li", {}, open);
}

export async function showLobby() {
  const { games, recent } = await get("lobby");
  const form = byId("setup");
  const fields = form.elements;
  form.onchange = ({ target }) => {
    // Another game brings its own usual number of players.
    if (target === fields.game) fields.players.value = fields.opponent.value = "";
    fill(fields, games);
  };
  form.onsubmit = start;
  fill(fields, games);
  byId("recent").hidden = !recent.length;
  byId("recent-games").replaceChildren(...recent.map((each) => recentGame(each, games)));
  document.title = byId("title").textContent = "meeple-sim";
  byId("round").textContent = "";
  byId("lobby").hidden = false;
}
