// Stops the page. The dialog is modal, so nothing behind it can be clicked.

import { byId, element } from "./example.js";
import { Refusal, Silence, review } from "./server.js";
import { say } from "./words.js";

const dialog = byId("failure");
let stopped = false;

export const isStopped = () => stopped;

// The server has ended because the user said so.
export function end() {
  stopped = true;
}

function explain(error) {
  const earlier = `Your earlier answers are in ${review.about?.file ?? "the file of decisions"}.`;
  if (error instanceof Silence) {
    const remedy = "If curbench review has ended, run it again and open the address that it prints.";
    return ["The server does not answer", `An answer that you just gave may not be saved. ${earlier}`, remedy];
  }
  if (error instanceof Refusal) return ["That did not work", error.message, "Put that right, and try again."];
  reportError(error);
  return ["The page has a fault", String(error), earlier];
}

export function stop(error) {
  if (stopped) return;
  stopped = true;
  const [title, ...sentences] = explain(error);
  byId("failure-title").textContent = title;
  byId("failure-text").replaceChildren(...sentences.map((sentence) => element("p", {}, sentence)));
  say("");
  dialog.showModal();
}

// Escape closes the dialog as its button does.
export function onRetry(retry) {
  const resume = () => {
    if (!stopped || dialog.open) return;
    stopped = false;
    retry();
  };
  dialog.onclose = resume;
  byId("retry").onclick = () => {
    dialog.close();
    resume(); // the event comes a frame later, and until then keys would be lost
  };
}
