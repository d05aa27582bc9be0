// Joins the views, and gives them the keys.

import { byId } from "./example.js";
import { isStopped, onRetry, stop } from "./failure.js";
import { drawFinish } from "./finish.js";
import { nameOf } from "./keys.js";
import { drawList, stepInList } from "./list.js";
import { drawProgress } from "./progress.js";
import { drawQuestion, stepInQuestion } from "./question.js";
import { drawWith, enqueue, forgetWaiting, ifIdle, isBusy } from "./queue.js";
import { change, get, refresh, review } from "./server.js";
import { go, place, reveal } from "./views.js";
import { count, isMeasuring, say } from "./words.js";

const pulse = 3000; // milliseconds between two looks at an idle server

async function draw() {
  document.title = `${isMeasuring() ? "Measuring on" : "Review of"} ${review.about.data}`;
  byId("title").textContent = byId("title").title = document.title;
  const exhausted = place.view === "question" && place.opened === null && review.questions.length === 0;
  const view = exhausted ? "finish" : place.view;
  await { question: drawQuestion, list: drawList, finish: drawFinish }[view](() => reveal(view));
  byId("undo").disabled = !review.progress.can_undo;
  drawProgress();
}

async function undo() {
  if (!review.progress.can_undo) return say("There is nothing to undo.");
  say(`Took back ${count(await change("undo"), "answer")}.`);
}

const toView = (view) => async () => {
  say("");
  go(view);
};
const back = async () => go(place.opened === null ? "question" : "list");
const stepsEverywhere = { u: undo, Backspace: undo, l: toView("list"), f: toView("finish"), Escape: back };

// Only what is shown takes keys, and that is known once the keys before have been taken.
function stepOf(key) {
  if (Object.hasOwn(stepsEverywhere, key)) return stepsEverywhere[key];
  return async () => {
    if (!byId("question").hidden) await stepInQuestion(key);
    else if (!byId("list").hidden) await stepInList(key);
  };
}

// The search takes the focus at once, to get the next letter. If another view is on its way, the letters that
// come before it is there must not be taken for decisions.
function focusSearch() {
  const search = () => byId(byId("list").hidden ? "class-search" : "search");
  const early = search();
  early.focus();
  enqueue(async () => {
    if (search() === early) return;
    forgetWaiting();
    search().focus();
  });
}

function onKey(event) {
  if (isStopped() || event.defaultPrevented || event.isComposing || event.altKey) return;
  const key = nameOf(event);
  if (event.target.matches("input[type=search], select")) {
    if (key === "Escape") event.target.closest("section").focus({ preventScroll: true });
    return;
  }
  const moves = !byId("list").hidden && key.startsWith("Arrow");
  if (event.ctrlKey || event.metaKey) {
    if (key === "z" && !event.shiftKey && !event.repeat) enqueue(undo);
  } else if (key === "r" || key === "/") {
    event.preventDefault();
    focusSearch();
  } else if (moves || /^[a-z\d]$/.test(key) || Object.hasOwn(stepsEverywhere, key)) {
    event.preventDefault();
    if (!event.repeat) enqueue(stepOf(key));
    else if (moves) ifIdle(stepOf(key));
  } else if (key === "Enter" && event.repeat) {
    event.preventDefault(); // it would click a button again and again
  }
}

// Notices a server that has ended, another tab's answers, and what the judge has learnt meanwhile.
async function look() {
  if (isStopped() || isBusy() || document.hidden) return;
  const known = review.revision;
  const { revision, progress } = await get("progress");
  if (isBusy() || review.revision !== known) return;
  if (revision === known) {
    review.progress = progress;
    return drawProgress();
  }
  enqueue(async () => {
    await load();
    say("Another tab has answered. This one is up to date now.");
  });
}

// Nobody has seen what this brings, so no key that came meanwhile is for it.
async function load() {
  await refresh();
  forgetWaiting();
}

drawWith(draw);
onRetry(() => enqueue(load));
addEventListener("keydown", onKey);
// A button that the mouse left with the focus would take the space bar, which is for scrolling.
addEventListener("click", ({ detail, target }) => {
  if (detail > 0 && target.closest(":is(#dock, header) button")) {
    document.querySelector("section:not([hidden])")?.focus({ preventScroll: true });
  }
});
byId("undo").onclick = () => enqueue(undo);
for (const button of document.querySelectorAll("nav button")) button.onclick = () => enqueue(toView(button.dataset.view));
onfocus = () => look().catch(stop);
setInterval(onfocus, pulse);
enqueue(load);
