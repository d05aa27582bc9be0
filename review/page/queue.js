// Does what the user asks for one step at a time. A step waits until the one before it is written and painted.

import { byId } from "./example.js";
import { isStopped, stop } from "./failure.js";
import { Stale, refresh } from "./server.js";
import { count, say } from "./words.js";

// Whoever presses a key while the page has stood still for so long means the example that is still there.
const patience = 500; // milliseconds

const waiting = [];
let busy = false;
let slow = false;
let unused = 0; // keys since the page was last idle
let redraw;

export const isBusy = () => busy;

// The function draws the present view from what the server last said.
export function drawWith(draw) {
  redraw = draw;
}

// A timer that is set in a frame's callback fires after its paint. A hidden tab has no frames, and gets no keys.
const painted = () =>
  new Promise((resolve) => (document.hidden ? resolve() : requestAnimationFrame(() => setTimeout(resolve))));

export function enqueue(step) {
  if (isStopped()) return;
  if (slow) unused++;
  else waiting.push(step);
  if (!busy) work();
}

// For a click, which means what is on the page now.
export function ifIdle(step) {
  if (!busy) enqueue(step);
}

// For keys whose example did not come next after all.
export function forgetWaiting() {
  unused += waiting.splice(0).length;
}

async function work() {
  busy = true;
  document.body.ariaBusy = true;
  while (waiting.length > 0) {
    await take(waiting.shift()).catch((error) => {
      waiting.length = unused = 0;
      stop(error);
    });
  }
  if (unused > 0) {
    say([`${count(unused, "key")} came too early and did nothing. `, ...byId("notice").childNodes], { warning: true });
  }
  unused = 0;
  busy = false;
  document.body.ariaBusy = false;
}

async function take(step) {
  const timer = setTimeout(() => {
    slow = true;
    document.body.classList.add("slow");
    forgetWaiting();
  }, patience);
  try {
    await step().catch(catchUp);
    await redraw();
    clearTimeout(timer);
    await painted();
  } finally {
    clearTimeout(timer);
    slow = false;
    document.body.classList.remove("slow");
  }
}

async function catchUp(error) {
  if (!(error instanceof Stale)) throw error;
  await refresh();
  forgetWaiting();
  say("Not saved: another tab has answered since. This one is up to date now.", { warning: true });
}
