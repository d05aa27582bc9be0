// Shows one example. The user's text reaches the document through text nodes and properties only, never as markup.

import { drawGraph } from "./drawing.js";

export const byId = (id) => document.getElementById(id);

// Children that are false, null or undefined are left out.
export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

// A class's name may be written from right to left, and must not turn the sentence around it. A line may break
// after its underscores.
export function className(name) {
  const parts = name.split(/(?<=_)/).flatMap((part) => [part, element("wbr")]);
  return element("bdi", { className: "class-name" }, ...parts.slice(0, -1));
}

// The style sheet says how much room there is, and these variables how to fill it.
function picture({ url, width, height }, id) {
  const image = element("img", { src: url, alt: `The picture ${id}` });
  image.style.setProperty("--proportion", width / height);
  image.classList.toggle("coarse", Math.max(width, height) <= 64);
  return image;
}

// Laying a graph out is slow, and a list is drawn again after each answer.
const laidOut = new Map(); // by the example's id

function graph(drawing, id) {
  if (laidOut.size > 500) laidOut.clear();
  if (!laidOut.has(id)) laidOut.set(id, drawGraph(drawing));
  const drawn = drawing.kinds.length;
  const note = drawn < drawing.nodes && element("small", {}, `${drawn} of its ${drawing.nodes} nodes`);
  return [laidOut.get(id).cloneNode(true), note];
}

function row(cells, marked) {
  const cell = ([column, value]) => {
    const properties = { className: marked.includes(column) ? "marked" : "" };
    return element("div", properties, element("dt", {}, column), element("dd", { dir: "auto" }, value));
  };
  return element("dl", {}, ...cells.map(cell));
}

function content(example, marked) {
  if (example.picture) return [picture(example.picture, example.id)];
  if (example.graph) return graph(example.graph, example.id);
  if (example.texts) return example.texts.map((text) => element("p", { dir: "auto" }, text));
  if (example.cells) return [row(example.cells, marked)];
  return [element("small", {}, `The example ${example.id} has nothing that can be shown.`)];
}

// Of a row, the marked columns stand out.
export const showExample = (example, marked = []) =>
  element("div", { className: "example" }, ...content(example, marked));
