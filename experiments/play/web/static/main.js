// Chooses between the start page and a session, and reports what goes wrong.

import { Refusal, address, request, visit } from "./api.js";
import { byId, notify } from "./dom.js";
import { showLobby } from "./lobby.js";
import { closeSession, openSession } from "./session.js";

const PATIENCE = 3000; // milliseconds
const SLOW = "Loading. A first use compiles, and the expert first learns any rules that are new to it. That can take some minutes.";

async function route() {
  const session = address().get("session");
  notify();
  closeSession();
  byId("lobby").hidden = true;
  byId("leave").hidden = !session;
  const patience = setTimeout(() => notify(SLOW), PATIENCE);
  await (session ? openSession(session) : showLobby()).finally(() => {
    clearTimeout(patience);
    if (byId("notice-text").textContent === SLOW) notify();
  });
}

async function load({ target }) {
  const [file] = target.files;
  notify(SLOW);
  try {
    visit((await (await request("saves", file)).json()).id);
  } catch (error) {
    notify(`${file.name} was not loaded, and nothing has changed. ${error.message}`);
  }
  target.value = "";
}

addEventListener("unhandledrejection", (event) => {
  notify(event.reason.message);
  if (event.reason instanceof Refusal) event.preventDefault();
});
addEventListener("hashchange", route);
byId("dismiss").onclick = () => notify();
byId("leave").onclick = () => visit();
byId("load").onclick = () => byId("file").click();
byId("file").onchange = load;
route();
