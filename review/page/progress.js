// What the answers have bought.

import { byId, className, element } from "./example.js";
import { review } from "./server.js";
import { count, isMeasuring, nameOfClass, number } from "./words.js";

const mostConfusions = 5;

const percent = (share) => `${(100 * share).toFixed(1)}%`;
const points = (share) => `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(1)}`;
const quiet = (...text) => element("p", { className: "quiet" }, ...text);
const figure = (text) => element("p", { className: "figure" }, text);
const block = (title, ...content) => element("div", {}, element("h2", {}, title), ...content);

// Draws an interval and its estimate on a scale from least to most.
function bar(value, [low, high], [least, most], format) {
  const track = element("div", { className: "track", ariaHidden: true }, element("span"), element("i"));
  for (const [name, share] of Object.entries({ low, high, value })) {
    track.style.setProperty(`--${name}`, `${(100 * (share - least)) / (most - least)}%`);
  }
  const tick = (share) => element("span", {}, share === 0 ? "0" : format(share).replace(".0", ""));
  const ends = [least, (least + most) / 2, most].map(tick);
  return element("div", {}, track, element("div", { className: "scale", ariaHidden: true }, ...ends));
}

function estimate(title, value, range, { format = percent, scale = [0, 1], unit = "" } = {}) {
  if (value == null || !range) return block(title, quiet("Not known yet. It takes more answers to random questions."));
  const interval = `95% interval: ${range.map(format).join(" to ")}, from ${count(review.progress.sample, "random answer")}`;
  return block(title, figure(format(value) + unit), bar(value, range, scale, format), quiet(interval));
}

function measured({ score, score_range: scoreRange, gain, gain_range: gainRange, metric }) {
  const [first, second] = review.about.measuring;
  const name = metric?.replaceAll("_", " ") || "score";
  if (!second) return [estimate(`True ${name}`, score, scoreRange), quiet("Of ", className(first))];
  const reach = Math.ceil(Math.max(0.01, ...(gainRange ?? []).map(Math.abs)) * 20) / 20;
  return [
    estimate(`True gain in ${name}`, gain, gainRange, { format: points, scale: [-reach, reach], unit: " points" }),
    quiet("Of ", className(second), " over ", className(first)),
  ];
}

function confused(confusions) {
  const line = ({ label, true: truth, count: times }) =>
    element("li", {}, element("span", {}, nameOfClass(label), " → ", nameOfClass(truth)), number(times));
  return block("Labelled → true", element("ul", {}, ...confusions.slice(0, mostConfusions).map(line)));
}

function answers({ reviewed, kept, relabelled, dropped, skipped }) {
  const kinds = Object.entries({ kept, relabelled, dropped, skipped }).map(([name, n]) => `${number(n)}\u00a0${name}`);
  const total = element("small", {}, ` of ${number(review.about.examples)}`);
  return block("Answered", element("p", { className: "figure" }, number(reviewed), total), quiet(kinds.join(", ")));
}

let drawn;

export function drawProgress() {
  const { progress } = review;
  if (JSON.stringify(progress) === drawn) return; // which spares a selection
  drawn = JSON.stringify(progress);
  const blocks = [
    answers(progress),
    isMeasuring() && element("div", {}, ...measured(progress)),
    !isMeasuring() && estimate("Wrong labels", progress.wrong, progress.wrong_range),
    progress.otherwise > 0 && block("Unseen labels that now seem wrong", figure(number(progress.otherwise))),
    progress.advice && block("Advice", element("p", {}, progress.advice)),
    progress.confusions?.length > 0 && confused(progress.confusions),
    review.about.warnings?.length > 0 && block("Warnings", ...review.about.warnings.map((warning) => quiet(warning))),
  ];
  byId("progress").replaceChildren(...blocks.filter(Boolean));
}
