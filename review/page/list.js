// The list: its filters and pages, and decisions on one example or on many.

import { byId } from "./example.js";
import { decisionOfKey } from "./keys.js";
import { enqueue, ifIdle, isBusy } from "./queue.js";
import { drawRows, focusedItem, moveFocus, selection } from "./rows.js";
import { change, get, review } from "./server.js";
import { answerInWords, count, hasSuggestion, isMeasuring, number, say } from "./words.js";

const pageSize = 50;
const typingPause = 200; // milliseconds

// The filter is that of the rows that are shown. The controls may be ahead of it.
let filter = { search: "", show: "all", label: null };
let offset = 0;
let listing = { total: 0, items: [] };
let fetched; // what the listing answers

function fillControls() {
  if (byId("new-label").length > 0) return;
  review.about.classes.forEach((name, index) => {
    byId("label").add(new Option(name, index));
    byId("new-label").add(new Option(name, index));
  });
  if (!isMeasuring()) return;
  for (const unknown of byId("list").querySelectorAll("[value=doubtful], [value=copies], [data-decision=suggested]")) {
    unknown.remove();
  }
}

async function fetchListing() {
  const wanted = JSON.stringify([filter, offset, review.revision]);
  if (wanted === fetched) return false;
  listing = await get("list", { filter: JSON.stringify({ ...filter, offset, limit: pageSize }) });
  listing.items ??= [];
  fetched = wanted;
  if (listing.items.length > 0 || offset === 0) return true;
  offset = Math.max(0, Math.ceil(listing.total / pageSize) - 1) * pageSize; // the last page was emptied
  return fetchListing();
}

function drawCopies() {
  const { copies, copies_in_test: inTest } = review.progress;
  const [keepOne, dropInTest] = byId("copies").querySelectorAll("button");
  byId("copies").hidden = copies + inTest === 0;
  Object.assign(keepOne, { disabled: copies === 0, textContent: `Keep one of each (drops ${number(copies)})` });
  Object.assign(dropInTest, { disabled: inTest === 0, textContent: `Drop those in the test set (${number(inTest)})` });
}

function drawSelection() {
  const { total, items } = listing;
  const selected = selection.all ? total : selection.ids.size;
  byId("whole-page").checked = selected > 0 && selected >= items.length;
  byId("all-matches").hidden = total <= items.length || selected === 0 || isMeasuring();
  byId("all-matches").textContent = selection.all ? "Select none" : `Select all ${number(total)}`;
  byId("target").textContent = selected > 0 ? `${number(selected)} selected` : "The marked row";
  byId("bulk").hidden = total === 0;
}

export async function drawList(reveal) {
  fillControls();
  const renewed = await fetchListing();
  reveal();
  drawRows(listing.items, renewed);
  drawSelection();
  drawCopies();
  const last = offset + listing.items.length;
  const range = `${number(offset + 1)}–${number(last)} of ${number(listing.total)}`;
  byId("range").textContent = last === 0 ? "Nothing matches" : range;
  byId("earlier").disabled = offset === 0;
  byId("later").disabled = last >= listing.total;
}

function decisionsOn(items, decision, newLabel) {
  if (decision !== "suggested") return items.map(({ id }) => ({ id, decision, class: newLabel }));
  return items.filter(hasSuggestion).map(({ id, suggested }) => ({ id, decision: "relabel", class: suggested }));
}

// Decides on the selected examples, or else on the marked row.
async function decide(decision) {
  const newLabel = Number(byId("new-label").value);
  const selected = listing.items.filter(({ id }) => selection.ids.has(id));
  const decisions = decisionsOn(selected.length > 0 ? selected : [focusedItem()].filter(Boolean), decision, newLabel);
  if (!selection.all && decisions.length === 0) return say("There is no suggestion to accept.");
  const changed = await (selection.all
    ? change("decide-all", { filter, decision, class: newLabel })
    : change("decide", { decisions }));
  say([`Saved: ${count(changed, "example")} `, ...answerInWords(decision, newLabel), "."]);
  if (selected.length === 0) moveFocus(1);
  selection.clear();
}

function turn(pages) {
  const start = offset + pages * pageSize;
  if (start < 0 || start >= listing.total) return;
  offset = start;
  selection.clear();
  scrollTo(0, 0);
}

export async function stepInList(key) {
  if (decisionOfKey.has(key) && listing.total > 0) await decide(decisionOfKey.get(key));
  else if (key === "ArrowDown" || key === "ArrowUp") moveFocus(key === "ArrowDown" ? 1 : -1);
  else if (key === "ArrowRight" || key === "ArrowLeft") turn(key === "ArrowRight" ? 1 : -1);
}

// A filter that changes while the page is busy is taken afterwards, and never dropped as a key may be.
let timer;
function filterSoon(wait) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    if (isBusy()) return filterSoon(20);
    enqueue(async () => {
      const label = byId("label").value;
      filter = { search: byId("search").value, show: byId("show").value, label: label === "" ? null : Number(label) };
      offset = 0;
      selection.clear();
    });
  }, wait);
}

const onClick = (button, step) => button.addEventListener("click", () => ifIdle(async () => step()));

byId("search").oninput = () => filterSoon(typingPause);
byId("search").onkeydown = ({ key, isComposing }) => {
  if (key !== "Enter" || isComposing) return;
  byId("list").focus({ preventScroll: true });
  if (byId("search").value !== filter.search) filterSoon(0);
};
byId("show").onchange = byId("label").onchange = () => filterSoon(0);
byId("whole-page").onchange = ({ target }) => selection.set(target.checked ? listing.items : []);
byId("all-matches").onclick = () => selection.set(selection.all ? [] : listing.items, { all: !selection.all });
selection.onchange = drawSelection;
onClick(byId("earlier"), () => turn(-1));
onClick(byId("later"), () => turn(1));
for (const button of byId("bulk").querySelectorAll("button")) onClick(button, () => decide(button.dataset.decision));
for (const button of byId("copies").querySelectorAll("button")) {
  onClick(button, async () => {
    const dropped = await change("copies", { action: button.dataset.copies });
    say(`Saved: ${count(dropped, "example")} dropped.`);
  });
}
