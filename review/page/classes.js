// The classes as chips. Up to ten keep their places and their digits. Of more, the likely ones and those
// that were last chosen are shown, and a search finds the others.

import { byId, className, element } from "./example.js";
import { digitsFor } from "./keys.js";
import { enqueue, ifIdle } from "./queue.js";
import { review } from "./server.js";

const mostKeys = 10;
const mostMatches = 200;
const search = byId("class-search");

let question, relabel;
let keyed = new Map(); // the class of each digit
let recent = [];
let matches = [];
let chosen = 0; // among the matches

export const classOfKey = (key) => keyed.get(key);

export function onClass(step) {
  relabel = step;
}

export function noteChoice(index) {
  const most = 4;
  recent = [...new Set([index, ...recent])].slice(0, most);
}

const fold = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replace(/[\s_-]+/g, " ").trim();

// The whole name comes first, then the names that start so, then those that have all the words.
function find(typed) {
  const wanted = fold(typed);
  const names = review.about.classes.map(fold);
  const isExact = (i) => review.about.classes[i] === typed;
  const rank = (i) => [isExact(i), names[i] === wanted, names[i].startsWith(wanted), true].indexOf(true);
  const found = [...names.keys()].filter((i) => wanted.split(" ").every((word) => names[i].includes(word)));
  return found.sort((a, b) => rank(a) - rank(b));
}

function chip(index, key) {
  const name = review.about.classes[index];
  const role = { [question.suggested]: "suggested", [question.label]: "given" }[index];
  const made = element(
    "button",
    { className: `chip ${role ?? ""}`, title: name, onclick: () => ifIdle(() => choose(index)) },
    key && element("kbd", {}, key),
    className(name),
    role && element("span", { className: "unseen" }, ` (${role})`),
  );
  if (key) made.ariaKeyShortcuts = key;
  return made;
}

function choose(index) {
  leaveSearch();
  return relabel(index);
}

function leaveSearch() {
  search.value = "";
  if (document.activeElement === search) byId("question").focus({ preventScroll: true });
}

function drawMatches() {
  const found = find(search.value);
  matches = found.slice(0, mostMatches);
  const chips = matches.map((index) => Object.assign(chip(index), { tabIndex: -1 }));
  const note = found.length === 0 ? "No class has that name." : found.length > mostMatches && "Type to find the others.";
  byId("classes").replaceChildren(...chips, note ? element("small", {}, note) : "");
  chips[chosen]?.classList.add("chosen");
  chips[chosen]?.scrollIntoView({ block: "nearest" });
  byId("found").textContent = chips[chosen]?.textContent ?? (note || "");
}

function drawKeyed() {
  const focused = [...byId("classes").children].indexOf(document.activeElement);
  byId("classes").replaceChildren(...[...keyed].map(([key, index]) => chip(index, key)));
  byId("classes").children[focused]?.focus({ preventScroll: true });
}

export function drawClasses(shown) {
  question = shown;
  const { classes } = review.about;
  const many = classes.length > mostKeys;
  const likely = [shown.label, shown.suggested, ...(shown.neighbours ?? []).map(({ label }) => label), ...recent];
  const order = new Set(many ? likely.filter(Number.isInteger) : classes.keys());
  const digits = digitsFor(classes);
  keyed = new Map([...order].slice(0, mostKeys).map((index, i) => [digits[i], index]));
  byId("finder").hidden = !many;
  byId("classes").classList.toggle("many", many);
  search.placeholder = `Find among ${classes.length} classes`;
  if (document.activeElement === search) drawMatches();
  else drawKeyed();
}

search.onfocus = search.oninput = () => {
  chosen = search.value ? 0 : -1; // a bare Enter must not take the first class of all
  drawMatches();
};
search.onblur = () => {
  search.value = "";
  drawKeyed();
};
search.onkeydown = (event) => {
  if (event.isComposing) return;
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (move) {
    event.preventDefault();
    chosen = Math.max(0, Math.min(chosen + move, matches.length - 1));
    drawMatches();
  } else if (event.key === "Enter" && !event.repeat && chosen in matches) {
    event.preventDefault();
    const index = matches[chosen];
    leaveSearch();
    enqueue(() => relabel(index));
  }
};
// If the search lost the focus, the chips would change between the press and the click.
byId("classes").onmousedown = (event) => event.preventDefault();
