// Why an example is asked about.

import { element, showExample } from "./example.js";
import { review } from "./server.js";
import { badge, nameOfClass } from "./words.js";

// By the number of runs that are measured.
const whyRandom = [
  "This example was drawn at random, to tell how many labels are wrong. It has no suggestion",
  "This test example was drawn at random. What the run said is hidden",
  "The runs disagree on this test example. What they said is hidden",
].map((reason) => `${reason}, so as not to lead you.`);

function unusual({ unusual: cells, label }) {
  if (!cells?.length) return [];
  const line = ({ column, value, usual }) => {
    const cell = element("b", {}, element("bdi", {}, column), ": ", element("bdi", {}, value));
    return element("li", {}, cell, " ", element("span", { className: "quiet" }, "(", usual, ")"));
  };
  return [element("h3", {}, "Unusual for ", nameOfClass(label)), element("ul", {}, ...cells.map(line))];
}

function nearest({ neighbours, label }) {
  if (!neighbours?.length) return [];
  const agrees = (other) => (other.new_label ?? other.label) === label;
  const card = (other) => {
    const className = `panel ${agrees(other) ? "agrees" : "differs"}`;
    const caption = element("p", {}, nameOfClass(other.label), " ", badge(other));
    return element("li", { className }, caption, showExample(other));
  };
  const agreeing = neighbours.filter(agrees).length;
  const tally = element("span", { className: "quiet" }, `${agreeing} of ${neighbours.length} with the same label`);
  return [
    element("h3", {}, "Nearest examples ", tally),
    element("ul", { className: "neighbours" }, ...neighbours.map(card)),
  ];
}

export function why(question) {
  if (question.random) return [element("p", { className: "quiet" }, whyRandom[review.about.measuring.length])];
  return [...unusual(question), ...nearest(question)];
}
