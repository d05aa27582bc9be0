// The list's rows. One of them is marked, and any may be selected.

import { byId, element, showExample } from "./example.js";
import { enqueue } from "./queue.js";
import { go } from "./views.js";
import { badge, nameOfClass, suggestion } from "./words.js";

const rows = byId("rows").children;
let items = [];
let marked = 0;

// With "all", the examples of the other pages are selected too.
export const selection = {
  ids: new Set(),
  all: false,
  onchange() {},
  set(selected, { all = false } = {}) {
    Object.assign(this, { ids: new Set(selected.map(({ id }) => id)), all });
    items.forEach(({ id }, i) => (rows[i].querySelector("input").checked = this.ids.has(id)));
    this.onchange();
  },
  clear() {
    this.set([]);
  },
};

export const focusedItem = () => items[marked];

// Tab stops at the marked row alone, so the buttons below the list are near.
function mark(index) {
  marked = Math.max(0, Math.min(index, items.length - 1));
  [...rows].forEach((row, i) => {
    row.classList.toggle("marked-row", i === marked);
    row.tabIndex = i === marked ? 0 : -1;
  });
}

export function moveFocus(by) {
  mark(marked + by);
  rows[marked]?.focus();
}

function toggle(item) {
  selection.set(items.filter((other) => selection.ids.has(other.id) !== (other === item)));
}

function facts({ id, split, doubt, copy_of: original }) {
  const all = [id, split, doubt != null && `doubt ${doubt.toFixed(2)}`, original && `copy of ${original}`];
  return element("small", {}, all.filter(Boolean).join(" · "));
}

function rowOf(item, index) {
  const open = () => enqueue(async () => go("question", item.id));
  const box = element("input", { type: "checkbox", tabIndex: -1, ariaLabel: `Select ${item.id}` });
  box.onchange = () => toggle(item);
  const row = element(
    "li",
    {},
    box,
    showExample(item),
    element("div", {}, element("p", {}, nameOfClass(item.label), suggestion(item), " ", badge(item)), facts(item)),
    element("button", { onclick: open, tabIndex: -1, ariaLabel: `Open ${item.id}` }, "Open"),
  );
  row.dataset.id = item.id;
  row.addEventListener("focusin", () => mark(index));
  row.onkeydown = (event) => {
    if (event.target !== row || ![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.repeat) return;
    // An arrow before this key may still be waiting to move the mark.
    enqueue(async () => (event.key === " " ? toggle(focusedItem()) : go("question", focusedItem().id)));
  };
  return row;
}

// The mark stays with its example. If that has left the list, it stays in its place.
export function drawRows(listed, renewed) {
  const hasFocus = document.activeElement === byId("list") || byId("rows").contains(document.activeElement);
  if (renewed) {
    const stays = listed.findIndex(({ id }) => id === focusedItem()?.id);
    const overlaps = listed.some(({ id }) => items.some((item) => item.id === id));
    items = listed;
    byId("rows").replaceChildren(...items.map(rowOf));
    mark(stays >= 0 ? stays : overlaps ? marked : 0);
    selection.set(items.filter(({ id }) => selection.ids.has(id)), { all: selection.all });
  }
  if (hasFocus) rows[marked]?.focus();
}
