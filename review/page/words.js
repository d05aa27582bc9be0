// Numbers and answers in words, and the line that says what just happened.

import { byId, className, element } from "./example.js";
import { review } from "./server.js";

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const nameOfClass = (index) => className(review.about.classes[index]);
export const isMeasuring = () => review.about.measuring.length > 0;

const done = { keep: "kept", relabel: "relabelled", drop: "dropped", skip: "skipped", "": "cleared" };

// Returns text and nodes, such as "relabelled as" and a class.
export function answerInWords(decision, newLabel) {
  if (decision === "suggested") return ["relabelled as suggested"];
  return decision === "relabel" ? ["relabelled as ", nameOfClass(newLabel)] : [done[decision]];
}

export const hasSuggestion = (item) => (item.suggested ?? item.label) !== item.label;

// This and the badge are empty texts where they do not apply.
export function suggestion(item) {
  if (!hasSuggestion(item)) return "";
  return element("span", { className: "suggestion" }, ", but seems ", nameOfClass(item.suggested));
}

export function badge({ decision, new_label: newLabel }) {
  return decision && element("span", { className: `badge ${decision}` }, ...answerInWords(decision, newLabel));
}

export function say(message, { warning = false } = {}) {
  const notice = byId("notice");
  notice.replaceChildren(...[message].flat());
  notice.className = warning ? "warning" : "";
  notice.title = notice.textContent; // the line may be cut short
}
