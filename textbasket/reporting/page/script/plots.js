"use strict";
// What all charts share: axes, marks, a key, and a tip for the mark nearest the pointer.

// Okabe and Ito's colours, after the page's own blue. All show on light and on dark.
const COLOURS = ["#3d84c6", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8b98a5"];
const SYMBOLS = [
  (r) => `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`,
  (r) => `m0 ${-1.3 * r}l${1.25 * r} ${2.2 * r}h${-2.5 * r}z`,
  (r) => `m${-r} ${-r}h${2 * r}v${2 * r}h${-2 * r}z`,
  (r) => `m0 ${1.3 * r}l${1.25 * r} ${-2.2 * r}h${-2.5 * r}z`,
];
const [LINE_HEIGHT, REACH] = [15, 24];
const ruler = make("canvas").getContext("2d");
ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;

const widest = (texts) => texts.reduce((most, text) => Math.max(most, ruler.measureText(text).width), 0);
const linesOf = (text, most) => text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{1,${most}}`, "gsu")) ?? [];
const extent = (values) => values.reduce(([low, high], one) => [Math.min(low, one), Math.max(high, one)], [Infinity, -Infinity]);
const padded = ([low, high], margin) => [low - margin, high + margin];
const dot = (x, y, radius, fill, symbol = 0) =>
  shape("path", { class: "point", d: `M${x} ${y}${SYMBOLS[symbol % SYMBOLS.length](radius)}`, fill });
const keyEntry = (name, ...marks) =>
  make("span", {}, shape("svg", { viewBox: "-12 -6 24 12" }, ...marks), make("bdi", {}, name));

// An axis has a `range`, and may have a `title`, a `grid`, and `ticks`: each a value and lines of text.
function numberAxis(title, values, most, grid = true) {
  const [low, end] = extent(values.length ? values : [0]);
  const high = end > low ? end : low + 1;
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const rough = [1, 2, 5, 10].find((one) => one * power * most >= high - low) * power;
  const step = end > 1 && values.every(Number.isInteger) ? Math.max(rough, 1) : rough;
  // With a grid, the axis reaches the lines beyond the values, so that each can be read off.
  const [from, to] = grid ? [Math.floor(low / step) * step, Math.ceil(high / step - 1e-9) * step] : [low, high];
  const first = Math.ceil(from / step - 1e-9);
  const ticks = Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, at) => (first + at) * step);
  const text = (tick) => tick.toLocaleString("en", { maximumSignificantDigits: 12 });
  return { title, grid, range: [from, to], ticks: ticks.map((tick) => [tick, [text(tick)]]) };
}

function words(kind, x, y, anchor, lines) {
  const way = direction(lines.join(" "));
  const side = (way === "rtl" && { start: "end", end: "start" }[anchor]) || anchor;
  const top = y + 4 - (LINE_HEIGHT * (lines.length - 1)) / 2;
  const texts = lines.map((line, at) => shape("text", { x, y: top + LINE_HEIGHT * at }, line));
  return shape("g", { class: kind, direction: way, "text-anchor": side }, ...texts);
}

// The axes, and for each a function from a value to its pixel.
function frame({ x, y, height }, width) {
  const [across, upward] = [x.ticks ?? [], y.ticks ?? []];
  const overhang = widest(across.flatMap(([, lines]) => lines)) / 2;
  const left = Math.max(widest(upward.flatMap(([, lines]) => lines)) + 8, overhang);
  const [right, top] = [width - Math.max(overhang, 8), y.title ? 30 : 8];
  const bottom = height - 8 - 16 * Boolean(across.length) - 18 * Boolean(x.title);
  const scale = ([low, high], from, to) => (value) => from + ((to - from) * (value - low)) / (high - low || 1);
  const [X, Y] = [scale(x.range, left, right), scale(y.range, bottom, top)];
  const grid = [
    ...(x.grid ? across : []).map(([at]) => `M${X(at)} ${top}V${bottom}`),
    ...(y.grid ? upward : []).map(([at]) => `M${left} ${Y(at)}H${right}`),
  ];
  return [X, Y, [
    shape("path", { class: "grid", d: grid.join("") }),
    ...across.map(([at, lines]) => words("xtick", X(at), bottom + 13, "middle", lines)),
    ...upward.map(([at, lines]) => words("ytick", left - 6, Y(at), "end", lines)),
    words("title", Math.min((left + right) / 2, width - widest([x.title ?? ""]) / 2), height - 9, "middle", [x.title ?? ""]),
    words("title", 0, 10, "start", [y.title ?? ""]),
  ]];
}

// `figure(width)` gives the axes `x` and `y`, a `height`, a `key` and `marks(X, Y)`. It also gives
// `spots` for the pointer: each has a `tip()`, perhaps an `act()`, and an `x`, a `y` or both.
function plot(element, reads, figure) {
  const [svg, key, tip] = element.children;
  fitted(element, reads, (width) => {
    const drawn = figure(width);
    const [X, Y, axes] = frame(drawn, width);
    svg.setAttribute("viewBox", `0 0 ${width} ${drawn.height}`);
    svg.replaceChildren(...axes);
    for (const mark of drawn.marks(X, Y)) svg.append(mark);
    // Putting the same buttons back would lose the keyboard's focus.
    if (drawn.key[0] !== key.firstChild) key.replaceChildren(...drawn.key);
    const point = ({ clientX, clientY }) => {
      const box = svg.getBoundingClientRect();
      const [left, top] = [clientX - box.left, clientY - box.top];
      const away = ({ x, y }) => Math.hypot(x === undefined ? 0 : X(x) - left, y === undefined ? 0 : Y(y) - top);
      const spot = drawn.spots.reduce((best, one) => (away(one) < (best ? away(best) : REACH) ? one : best), null);
      tip.replaceChildren(...(spot?.tip() ?? []).filter(Boolean).map((line) => make("p", { dir: direction(line) }, line)));
      tip.style.left = `${Math.max(Math.min(left + 12, width - tip.offsetWidth), 0)}px`;
      tip.style.top = `${top - tip.offsetHeight - 12}px`;
      svg.style.cursor = spot?.act ? "pointer" : "";
      return spot;
    };
    svg.onpointermove = point;
    svg.onclick = (event) => point(event)?.act?.();
    svg.onmouseleave = () => tip.replaceChildren();
  });
}
