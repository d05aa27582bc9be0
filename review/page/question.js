// One example, large, and the decision on it.

import { classOfKey, drawClasses, noteChoice, onClass } from "./classes.js";
import { byId, element, showExample } from "./example.js";
import { decisionOfKey } from "./keys.js";
import { ifIdle } from "./queue.js";
import { change, get, review } from "./server.js";
import { go, place } from "./views.js";
import { why } from "./why.js";
import { answerInWords, badge, hasSuggestion, nameOfClass, say, suggestion } from "./words.js";

const buttons = document.querySelectorAll("#dock [data-decision]");
let shown = null;
let prepared = null; // the question that is likely to come next: { id, figure }

// A thumbnail stands in until the picture itself is there, and stays if the browser cannot read that.
function figureOf(question) {
  const figure = showExample(question, (question.unusual ?? []).map((cell) => cell.column));
  figure.classList.toggle("long", question.texts?.join("").length > 400);
  const thumbnail = figure.querySelector("img");
  if (thumbnail && question.has_picture) {
    const whole = thumbnail.cloneNode();
    whole.onload = () => {
      whole.style.setProperty("--proportion", whole.naturalWidth / whole.naturalHeight);
      thumbnail.replaceWith(element("a", { href: whole.src, target: "_blank", title: "Open at full size" }, whole));
    };
    whole.src = `picture?${new URLSearchParams({ id: question.id })}`;
  }
  return figure;
}

function prepareNext() {
  const next = review.questions.find(({ id }) => id !== shown.id);
  if (next?.has_picture && next.id !== prepared?.id) prepared = { id: next.id, figure: figureOf(next) };
}

function applies(decision) {
  if (decision === "suggested") return hasSuggestion(shown);
  return decision !== "" || Boolean(shown.decision);
}

export async function drawQuestion(reveal) {
  const question = place.opened === null ? review.questions[0] : await get("example", { id: place.opened });
  reveal();
  if (JSON.stringify(question) === JSON.stringify(shown)) return;
  shown = question;
  const { id, split, copy_of: original } = question;
  byId("question").dataset.id = id;
  byId("claim").replaceChildren("Labelled ", nameOfClass(question.label), suggestion(question), " ", badge(question));
  byId("origin").textContent = [`Example ${id}`, split, original && `copy of ${original}`].filter(Boolean).join(" · ");
  byId("shown").replaceChildren(prepared?.id === id ? prepared.figure : figureOf(question));
  byId("why").replaceChildren(...why(question));
  drawClasses(question);
  for (const button of buttons) {
    button.disabled = !applies(button.dataset.decision);
    button.hidden = button.disabled && button.dataset.decision === "";
  }
  scrollTo(0, 0);
  setTimeout(prepareNext, 50); // after the paint
}

async function decide(decision, newLabel = 0) {
  if (byId("question").hidden) return;
  if (!applies(decision)) return say(decision ? "This example has no suggestion." : "This example has no answer.");
  if (decision === "suggested") [decision, newLabel] = ["relabel", shown.suggested];
  if (decision === "relabel" && newLabel === shown.label) decision = "keep";
  await change("decide", { decisions: [{ id: shown.id, decision, class: newLabel }] });
  say(["Saved: ", element("bdi", {}, shown.id), " ", ...answerInWords(decision, newLabel), "."]);
  if (decision === "relabel") noteChoice(newLabel);
  if (place.opened !== null) go("list");
}

export async function stepInQuestion(key) {
  if (decisionOfKey.has(key)) await decide(decisionOfKey.get(key));
  else if (classOfKey(key) !== undefined) await decide("relabel", classOfKey(key));
}

onClass((index) => decide("relabel", index));
for (const button of buttons) button.onclick = () => ifIdle(() => decide(button.dataset.decision));
