// The last view: where the answers are, and the commands that use them.

import { byId, element } from "./example.js";
import { end } from "./failure.js";
import { ifIdle } from "./queue.js";
import { post, review } from "./server.js";
import { isMeasuring, say } from "./words.js";

function command({ purpose, line }) {
  const code = element("code", { className: "command" }, line);
  const copy = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(line);
      say("Copied the command.");
    } catch {
      say("The browser does not let the page copy. The command is selected for you.", { warning: true });
    }
  };
  const button = element("button", { onclick: copy, ariaLabel: `Copy: ${purpose}` }, "Copy");
  return element("div", {}, element("h3", {}, purpose), element("div", {}, code, button));
}

export function drawFinish(reveal) {
  const { about, progress, questions } = review;
  const apart = isMeasuring() ? " They are about test examples, and never reach training." : "";
  byId("ending").textContent = questions.length === 0 ? "No question is left" : "The next step";
  byId("kept-in").replaceChildren("Every answer is saved in ", element("code", {}, about.file), `.${apart}`);
  byId("commands").replaceChildren(...(progress.commands ?? []).map(command));
  byId("farewell").textContent = byId("quit").disabled
    ? "The server has stopped. You can close this tab."
    : "This stops the server. The same command goes on from here another day.";
  reveal();
}

byId("quit").onclick = () =>
  ifIdle(async () => {
    await post("finish", {});
    end();
    review.progress.can_undo = false;
    for (const button of document.querySelectorAll("header button, #quit")) button.disabled = true;
    say("The review has ended.");
  });
