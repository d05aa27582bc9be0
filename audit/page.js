// Lists the doubtful examples or the copies. It is joined with the modules of package preview.

const { classes, examples, doubts, groups } = JSON.parse(byId("data").textContent);
const batch = 48; // of cards or groups that are added at once

let waiting = []; // the examples or groups that pass the filters, and are not shown yet

function verdict(example) {
  const parts = ["Labelled ", className(example.label)];
  if (example.suggested !== example.label) parts.push(", seems ", className(example.suggested));
  if (example.flagged) parts.push(" ", element("span", { className: "flag" }, "flagged"));
  return parts;
}

function origin({ id, split, doubt, copy_of: original, original_label: clean }) {
  const facts = [id, split, `doubt ${doubt.toFixed(2)}`];
  if (original) facts.push(`copy of ${original}`);
  if (clean) facts.push(`without the noise: ${clean}`);
  return facts.join(" · ");
}

function makeCard(example) {
  return element(
    "article",
    { className: "card", tabIndex: -1, ariaLabel: `Example ${example.id}` },
    showExample(example),
    element("p", { className: "verdict" }, ...verdict(example)),
    element("p", { className: "origin" }, origin(example)),
  );
}

function makeGroup(group) {
  const facts = [`${group.size} ${group.exact ? "copies" : "near-copies"}`];
  if (group.labels_differ) facts.push("with different labels");
  if (group.across_splits) facts.push("across splits");
  if (group.size > group.members.length) facts.push(`of which ${group.members.length} are shown`);
  const cards = element("div", { className: "cards" }, ...group.members.map((place) => makeCard(examples[place])));
  return element("section", {}, element("h2", {}, facts.join(", ")), cards);
}

const cards = () => document.querySelectorAll(".card");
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
byId("more").onclick = () => {
  const first = cards().length;
  showMore();
  cards()[first].focus();
};
showList();
