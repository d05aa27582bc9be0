// The user's text reaches the document through text nodes and properties only, never as markup.

const byId = (id) => document.getElementById(id);
const { classes, examples, doubts, groups, version } = JSON.parse(byId("data").textContent);
const batch = 48; // of cards or groups that are added at once

const decisions = new Map(); // by example: { decision, newLabel }
let unsaved = false;
let waiting = []; // the examples or groups that pass the filters, and are not shown yet

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

// What a card shows.

function picture({ url, width, height }, id) {
  const scale = 192 / Math.max(width, height);
  return element("img", {
    src: url,
    alt: id,
    width: Math.ceil(width * scale),
    height: Math.ceil(height * scale),
    className: scale >= 3 ? "small" : "",
  });
}

function content(example) {
  if (example.picture) return [picture(example.picture, example.id)];
  if (example.graph) return [drawGraph(example.graph)];
  if (example.texts) return example.texts.map((text) => element("p", { dir: "auto" }, text));
  const cell = ([column, value]) => element("div", {}, element("dt", {}, column), element("dd", {}, value));
  return [element("dl", {}, ...(example.cells ?? []).map(cell))];
}

function verdict(example) {
  const name = (text) => element("b", {}, element("bdi", {}, text));
  const parts = ["Labelled ", name(example.label)];
  if (example.suggested !== example.label) parts.push(", seems ", name(example.suggested));
  if (example.flagged) parts.push(" ", element("span", { className: "flag" }, "flagged"));
  return parts;
}

function origin({ id, split, doubt, copy_of: original, original_label: clean, graph }) {
  const facts = [id, split, `doubt ${doubt.toFixed(2)}`];
  if (original) facts.push(`copy of ${original}`);
  if (clean) facts.push(`without the noise: ${clean}`);
  if (graph && graph.nodes > graph.kinds.length) facts.push(`${graph.kinds.length} of its ${graph.nodes} nodes`);
  return facts.join(" · ");
}

function makeCard(example) {
  const card = byId("card").content.firstElementChild.cloneNode(true);
  card.example = example;
  card.ariaLabel = `Example ${example.id}`;
  card.querySelector(".example").append(...content(example));
  card.querySelector(".verdict").append(...verdict(example));
  card.querySelector(".origin").append(origin(example));

  const choice = card.querySelector("select");
  for (const name of classes.filter((name) => name !== example.label)) {
    choice.add(new Option(name, name, false, name === example.suggested));
  }
  choice.onchange = () => decide(card, "relabel");
  for (const button of card.querySelectorAll("button")) {
    const { decision } = button.dataset;
    button.onclick = () => decide(card, decision === card.dataset.decision ? null : decision);
  }
  card.onkeydown = (event) => onKey(card, event);
  markCard(card);
  return card;
}

function makeGroup(group) {
  const facts = [`${group.size} ${group.exact ? "copies" : "near-copies"}`];
  if (group.labels_differ) facts.push("with different labels");
  if (group.across_splits) facts.push("across splits");
  if (group.size > group.members.length) facts.push(`of which ${group.members.length} are shown`);
  const cards = element("div", { className: "cards" }, ...group.members.map((place) => makeCard(examples[place])));
  return element("section", {}, element("h2", {}, facts.join(", ")), cards);
}

// Decisions.

function decide(card, decision) {
  if (decision) {
    const newLabel = decision === "relabel" ? card.querySelector("select").value : "";
    decisions.set(card.example, { decision, newLabel });
  } else {
    decisions.delete(card.example);
  }
  unsaved = true;
  markCard(card);
  showStatus();
}

function markCard(card) {
  const { decision, newLabel } = decisions.get(card.example) ?? {};
  if (decision) card.dataset.decision = decision;
  else delete card.dataset.decision;
  if (newLabel) card.querySelector("select").value = newLabel;
  for (const button of card.querySelectorAll("button")) {
    button.ariaPressed = button.dataset.decision === decision;
  }
}

const cards = () => [...document.querySelectorAll(".card")];
// A held-out label is changed only by a decision on that one example.
const undecidedFlags = () =>
  doubtful().filter((example) => example.flagged && example.split === "train" && !decisions.has(example));

function acceptFlags() {
  for (const example of undecidedFlags()) {
    decisions.set(example, { decision: "relabel", newLabel: example.suggested });
  }
  unsaved = true;
  cards().forEach(markCard);
  showStatus();
  byId("save").focus();
}

function onKey(card, event) {
  if (event.target.matches("select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const decision = { k: "keep", r: "relabel", d: "drop" }[event.key.toLowerCase()];
  const step = decision ? 1 : { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step) return;
  event.preventDefault();
  if (decision) decide(card, decision);
  const next = cards().indexOf(card) + step;
  if (next === cards().length) showMore();
  cards()[next]?.focus();
}

// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
function csvCell(text) {
  const guarded = /^[=+\-@\t\r]/.test(text) && Number.isNaN(Number(text)) ? `'${text}` : text;
  return `"${guarded.replaceAll('"', '""')}"`;
}

function save() {
  const lines = ["id,label,decision,new_label" + (version && ",data_version")];
  for (const [{ id, label }, { decision, newLabel }] of decisions) {
    lines.push([id, label, decision, newLabel].map(csvCell).join(",") + (version && `,${version}`));
  }
  // Excel takes a file for UTF-8 only if it starts with this mark.
  const file = new Blob(["\ufeff", lines.join("\n"), "\n"], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "decisions.csv" }).click();
  unsaved = false;
  showStatus();
}

function showStatus() {
  const count = (wanted) => [...decisions.values()].filter(({ decision }) => decision === wanted).length;
  const counts = `${count("keep")} kept, ${count("relabel")} relabelled, ${count("drop")} dropped`;
  byId("status").textContent = decisions.size === 0 ? "No decisions yet" : counts + (unsaved ? "; not saved" : "");
  byId("save").disabled = decisions.size === 0;
  const open = undecidedFlags().length;
  byId("accept").textContent = `Relabel the ${open} flagged training examples`;
  byId("accept").hidden = open === 0 || showsCopies();
}

// The list and its filters.

const showsCopies = () => byId("view").value === "copies";
const passes = (example) => ["label", "suggested"].every((key) => ["", example[key]].includes(byId(key).value));
const doubtful = () => examples.slice(0, doubts).filter(passes);

function showList() {
  const list = byId("list");
  list.replaceChildren();
  if (showsCopies()) {
    waiting = groups.filter((group) => group.members.some((place) => passes(examples[place])));
    list.className = "";
    byId("count").textContent = `Groups of copies: ${waiting.length}. Those that do harm come first.`;
  } else {
    waiting = doubtful();
    list.className = "cards";
    const flagged = waiting.filter((example) => example.flagged).length;
    byId("count").textContent = `Examples: ${waiting.length}, ${flagged} of them flagged. The most doubtful come first.`;
  }
  showMore();
  showStatus();
}

function showMore() {
  byId("list").append(...waiting.splice(0, batch).map(showsCopies() ? makeGroup : makeCard));
  byId("more").hidden = waiting.length === 0;
}

for (const key of ["label", "suggested"]) {
  byId(key).add(new Option("any class", ""));
  for (const name of classes) byId(key).add(new Option(name, name));
}
for (const id of ["view", "label", "suggested"]) byId(id).onchange = showList;
byId("accept").onclick = acceptFlags;
byId("save").onclick = save;
byId("more").onclick = () => {
  const first = cards().length;
  showMore();
  cards()[first].focus();
};
window.onbeforeunload = (event) => {
  if (unsaved && decisions.size > 0) event.preventDefault();
};
showList();
