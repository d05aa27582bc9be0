// Returns the number of edges on the shortest path between each two nodes. Parts that no edge joins
// are set a few steps apart.
function hopsBetween(count, edges) {
  const neighbours = Array.from({ length: count }, () => []);
  for (const [a, b] of edges) {
    neighbours[a].push(b);
    neighbours[b].push(a);
  }
  const hops = neighbours.map((_, start) => {
    const row = new Array(count).fill(-1);
    row[start] = 0;
    const queue = [start];
    for (const node of queue) {
      for (const next of neighbours[node].filter((other) => row[other] < 0)) {
        row[next] = row[node] + 1;
        queue.push(next);
      }
    }
    return row;
  });
  const apart = 2 + Math.max(...hops.map((row) => Math.max(...row))) / 2;
  return hops.map((row) => row.map((value) => (value < 0 ? apart : value)));
}

// Places the nodes so that their distances come near their hops, by stress majorisation (Gansner,
// Koren and North, 2004). Far pairs count fully at first, which unfolds the graph.
function layOut(count, edges) {
  const hops = hopsBetween(count, edges);
  const points = hops.map((_, i) => [Math.cos(2.4 * i) * (i + 1), Math.sin(2.4 * i) * (i + 1)]);
  for (let round = 0; round < 80 && count > 1; round++) {
    points.forEach(([x, y], i) => {
      let sumX = 0, sumY = 0, weights = 0;
      points.forEach(([otherX, otherY], j) => {
        if (i === j) return;
        const weight = round < 30 ? 1 : 1 / (hops[i][j] * hops[i][j]);
        const stretch = hops[i][j] / (Math.sqrt((x - otherX) ** 2 + (y - otherY) ** 2) || 1);
        sumX += weight * (otherX + stretch * (x - otherX));
        sumY += weight * (otherY + stretch * (y - otherY));
        weights += weight;
      });
      points[i] = [sumX / weights, sumY / weights];
    });
  }
  return points;
}

function shape(name, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  return made;
}

// Returns an SVG in which each kind of node has a colour.
export function drawGraph({ nodes, kinds, edges }) {
  const points = layOut(kinds.length, edges);
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, top] = [Math.min(...xs) - 0.5, Math.min(...ys) - 0.5];
  const svg = shape("svg", {
    viewBox: [left, top, Math.max(...xs) + 0.5 - left, Math.max(...ys) + 0.5 - top].join(" "),
    role: "img",
    "aria-label": `a graph of ${nodes} nodes`,
  });
  for (const [a, b] of edges) {
    svg.append(shape("line", { x1: xs[a], y1: ys[a], x2: xs[b], y2: ys[b], stroke: "#8c959f", "stroke-width": 0.08 }));
  }
  kinds.forEach((kind, i) => {
    svg.append(shape("circle", { cx: xs[i], cy: ys[i], r: 0.26, fill: `hsl(${210 + 137.5 * kind} 65% 45%)` }));
  });
  return svg;
}
