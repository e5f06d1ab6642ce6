// Building elements. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(label, onclick, className = "") {
  return element("button", { type: "button", onclick, className }, label);
}

/** A player's colour, with the initial that their pieces bear. */
export function chip({ initial, colour }) {
  const made = element("span", { className: "chip" }, initial);
  made.style.background = colour;
  return made;
}

export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

/** Lay a box over a picture, in the picture's own units. */
export function lay(target, { x, y, width, height }, picture) {
  target.style.left = `${(100 * x) / picture.width}%`;
  target.style.top = `${(100 * y) / picture.height}%`;
  target.style.width = `${(100 * width) / picture.width}%`;
  target.style.height = `${(100 * height) / picture.height}%`;
  return target;
}

/** Show a message until it is closed, or with no message take it away. */
export function notify(message = "") {
  byId("notice").hidden = !message;
  byId("notice-text").textContent = message;
}

/** Whether the person goes on, after reading this. */
export function confirmed(caution) {
  const dialog = byId("confirm");
  byId("confirm-text").textContent = caution;
  dialog.returnValue = "no";
  dialog.showModal();
  return new Promise((answer) => (dialog.onclose = () => answer(dialog.returnValue === "yes")));
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
