"use strict";
// A network on a staggered grid, where no two names can overlap.

const [CELL_WIDTH, CELL_HEIGHT, BOX_WIDTH, BOX_HEIGHT] = [168, 96, 136, 46];

// The first links, as many as a picture can hold, and one for each pair.
function legible(links, mostNodes, mostOfNode) {
  const neighbours = new Map();
  const of = (name) => neighbours.get(name) ?? [];
  let kept = 0;
  return links.filter(({ start, end }) => {
    const nodes = neighbours.size + !neighbours.has(start) + !neighbours.has(end);
    const crowded = Math.max(of(start).length, of(end).length) >= mostOfNode || kept >= 1.2 * mostNodes;
    if (start === end || crowded || nodes > mostNodes || of(start).includes(end)) return false;
    neighbours.set(start, [...of(start), end]).set(end, [...of(end), start]);
    return ++kept;
  });
}

// Simulated annealing: nodes swap cells to make the links short. The same links give the same picture.
function placed(size, pairs, columns) {
  const cells = Array.from({ length: columns * Math.ceil((1.25 * size) / columns) }, (_, at) => {
    const row = Math.floor(at / columns);
    return [CELL_WIDTH * ((at % columns) + (row % 2) / 2), CELL_HEIGHT * row];
  });
  // Within a row there is little room for a line, and a long one hides behind the boxes.
  const strain = ([x, y], [u, v]) => (((x - u) ** 2 + (y - v) ** 2) / CELL_WIDTH ** 2) * (y === v ? 2 : 1);
  const cost = () => pairs.reduce((sum, [a, b]) => sum + strain(cells[a], cells[b]), 0);
  let seed = 1;
  const chance = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  for (let heat = 1, now = cost(); heat > 0; heat -= 1e-4) {
    const [one, other] = [size, cells.length].map((count) => Math.floor(chance() * count));
    const swap = () => { [cells[one], cells[other]] = [cells[other], cells[one]]; };
    swap();
    const next = cost();
    if (next > now - 2 * heat ** 2 * Math.log(chance())) swap();
    else now = next;
  }
  return cells.slice(0, size);
}

// A slight curve from box to box, so that a long link passes by the nodes in line with it.
function arc([x, y], [u, v]) {
  const turn = u >= x ? 0.12 : -0.12;
  const bend = [(x + u) / 2 + turn * (v - y), (y + v) / 2 - turn * (u - x)];
  const [first, last] = [[x, y], [u, v]].map((centre) => {
    const way = bend.map((value, at) => value - centre[at]);
    const reach = Math.max(Math.abs(way[0]) / (BOX_WIDTH / 2 + 2), Math.abs(way[1]) / (BOX_HEIGHT / 2 + 2));
    return centre.map((value, at) => value + way[at] / reach);
  });
  return `M${first} Q${bend.map((value, at) => value / 2 + (first[at] + last[at]) / 4)} ${last}`;
}

function node(name, [x, y]) {
  const lines = linesOf(name, /\p{Ll}/u.test(name) ? 20 : /\p{sc=Han}/u.test(name) ? 11 : 17);
  if (lines.splice(3).length) lines[2] += "…";
  const texts = lines.map((line, at) => shape("text", { y: 13 * at - 6.5 * lines.length + 10.5 }, line));
  const box = shape("rect", { x: -BOX_WIDTH / 2, y: -BOX_HEIGHT / 2, width: BOX_WIDTH, height: BOX_HEIGHT, rx: 8 });
  const attributes = { class: "label", "data-label": name, transform: `translate(${x} ${y})`, direction: direction(name) };
  return shape("g", attributes, shape("title", {}, name), box, ...texts);
}

// `linksNow()` gives the links that the reader has asked for, the best first.
function startNetwork(element, reads, linksNow) {
  const svg = element.querySelector("svg");
  fitted(element, reads, (width) => {
    const columns = Math.min(Math.max(Math.floor(width / CELL_WIDTH), 2), 6);
    const wanted = linksNow();
    // If nearly all the links are one node's, as after a search, that node may have more.
    const [spread, gathered] = [5, 10].map((mostOfNode) => legible(wanted, 4 + 4 * columns, mostOfNode));
    const links = spread.length < 10 ? gathered : spread;
    const names = [...new Set(links.flatMap(({ start, end }) => [start, end]))];
    const pairs = links.map(({ start, end }) => [names.indexOf(start), names.indexOf(end)]);
    const points = links.length ? placed(names.length, pairs, Math.min(columns, names.length)) : [[0, 0]];
    const heaviest = Math.max(...links.map((link) => link.weight)) || 1;
    const lines = links.map(({ weight, tip, act }, at) => {
      const d = arc(...pairs[at].map((end) => points[end]));
      const path = shape("path", { class: "link", d, "stroke-width": 1 + 3.5 * Math.sqrt(weight / heaviest) });
      return Object.assign(shape("g", {}, shape("title", {}, tip), path), { onclick: act });
    });
    svg.lastElementChild.replaceChildren(...lines, ...names.map((name, at) => node(name, points[at])));
    const [[left, wide], [top, high]] = [BOX_WIDTH / 2 + 4, BOX_HEIGHT / 2 + 8].map((margin, at) => {
      const places = points.map((point) => point[at]);
      return [Math.min(...places) - margin, Math.max(...places) - Math.min(...places) + 2 * margin];
    });
    svg.setAttribute("viewBox", `${left} ${top} ${wide} ${high}`);
    svg.style.maxWidth = `${wide}px`;
    element.querySelector(".drawn").textContent =
      links.length ? `${links.length} of the leading links ${links.length > 1 ? "are" : "is"} drawn.` : "Nothing matches.";
    linkLabels(svg);
  });
}
