// A move as a button, and the menu in which a target on the board offers its moves.

import { byId, element } from "./dom.js";

const menu = byId("menu");
let opener = null;

export function terms({ cost, gain }) {
  return [cost && `Costs ${cost}.`, gain && `Gives ${gain}.`].filter(Boolean).join(" ");
}

export function moveButton(name, offer, play) {
  const small = terms(offer) && element("small", {}, terms(offer));
  const caution = offer.caution && element("small", { className: "caution" }, offer.caution);
  const made = element("button", { className: "move", onclick: () => play(name) }, offer.title, small, caution);
  made.dataset.actions = JSON.stringify([name]);
  return made;
}

export const isOpenAt = (target) => opener === target;

export function closeMenu() {
  if (menu.contains(document.activeElement)) opener?.focus();
  opener?.removeAttribute("aria-expanded");
  opener = null;
  menu.hidden = true;
}

/** Show what a target offers, unless a menu is open. */
export function peek(target, buttons) {
  if (!opener) show(target, buttons, true);
}

export function unpeek() {
  if (!opener) menu.hidden = true;
}

export function openMenu(target, buttons) {
  closeMenu();
  opener = target;
  target.setAttribute("aria-expanded", "true");
  show(target, buttons, false);
  buttons[0].focus({ preventScroll: true });
}

function show(target, buttons, isPeek) {
  menu.replaceChildren(...buttons);
  menu.classList.toggle("peek", isPeek);
  menu.inert = isPeek;
  menu.hidden = false;
  const box = target.getBoundingClientRect();
  const gap = 8;
  const left = box.left + (box.width - menu.offsetWidth) / 2;
  const fitsBelow = box.bottom + menu.offsetHeight + 2 * gap < innerHeight;
  menu.style.left = `${Math.max(gap, Math.min(left, innerWidth - menu.offsetWidth - gap))}px`;
  menu.style.top = `${fitsBelow ? box.bottom + gap : Math.max(gap, box.top - menu.offsetHeight - gap)}px`;
}

addEventListener("pointerdown", ({ target }) => menu.contains(target) || opener?.contains(target) || closeMenu());
addEventListener("focusin", ({ target }) => {
  if (opener && target !== opener && !menu.contains(target)) closeMenu();
});
addEventListener("keydown", ({ key }) => key === "Escape" && closeMenu());
