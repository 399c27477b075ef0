"use strict";
// Bars, lines, and the map of texts.

const DASHES = ["", "7 4", "2 3", "8 3 2 3", "13 4"];
// Numbers and dates form a scale, so some of their labels can be left out. Names can't.
const ON_A_SCALE = /^(\d+ )?([A-Z][a-z]{2} )?\d[\d,.–+QW-]*s?$/;

const fitting = (values, width) => Math.min(width / (widest(extent(values).map(amount)) + 24), 10);

// The axis of a chart's labels. If they are names with no room side by side, it runs downward.
function labelAxis(title, labels, width) {
  const step = Math.ceil((labels.length * (widest(labels) + 12)) / (width - 90));
  const range = [-0.5, labels.length - 0.5];
  if (step === 1 || labels.every((label) => ON_A_SCALE.test(label))) {
    return { title, range, ticks: labels.map((label, at) => [at, [label]]).filter(([at]) => (labels.length - 1 - at) % step === 0) };
  }
  const ticks = labels.map((label, at) => [at, linesOf(label, Math.round(width / 20))]);
  return { title, range: range.reverse(), ticks, sideways: true };
}

function chartFigure({ title, shape: kind, x: given, series, bounds, x_label: xLabel, y_label: yLabel }, width) {
  const [named, bars] = [given.some((x) => typeof x === "string"), kind === "bar"];
  const [labels, x] = [given.map(String), named ? [...given.keys()] : given];
  const rows = [...x.keys()].filter((at) => x[at] !== null);
  const sorted = [...new Set(rows.map((at) => x[at]))].sort((a, b) => a - b);
  const gap = sorted.length > 1 ? extent(sorted.slice(1).map((one, at) => one - sorted[at]))[0] : 1;
  const along = named ? labelAxis(xLabel, labels, width) : numberAxis(xLabel, sorted, fitting(sorted, width - 90), false);
  if (bars && !named) along.range = padded(along.range, gap / 2);
  const { sideways } = along;
  const values = [0, ...series.flatMap(([, y]) => y), ...bounds.flat(2)].filter((value) => value !== null);
  const unit = title.toLowerCase().startsWith(`${yLabel} `) ? "" : yLabel;
  const up = numberAxis(unit, values, sideways ? fitting(values, width / 2) : 6);
  const thickness = (0.85 * gap) / series.length;
  const middle = (place, at) => x[at] + bars * thickness * (place - (series.length - 1) / 2);
  const pen = (place) => ({ class: "line", stroke: COLOURS[place % COLOURS.length], "stroke-dasharray": DASHES[place % DASHES.length] });

  const marks = (X, Y) => series.flatMap(([, y], place) => {
    const pixel = (at, value) => (sideways ? [X(value), Y(at)] : [X(at), Y(value)]);
    const [fill, [low, high]] = [pen(place).stroke, bounds[place] ?? [[], []]];
    const known = rows.filter((at) => y[at] !== null);
    const path = (some, piece, attributes) => shape("path", { d: some.map((at) => piece(at, middle(place, at))).join(""), ...attributes });
    const box = (at, mid) => `M${[[-1, 0], [-1, y[at]], [1, y[at]], [1, 0]].map(([side, to]) => pixel(mid + (side * thickness) / 2, to)).join("L")}z`;
    const joined = (at) => at !== known[0] && y[at - 1] !== null;
    const dotted = known.filter((at) => x.length <= 60 || !(joined(at) || (y[at + 1] ?? null) !== null));
    const bounded = known.filter((at) => Number.isFinite(low[at]) && Number.isFinite(high[at]));
    return [
      bars ? path(known, box, { class: "bars", fill }) : path(known, (at, mid) => `${joined(at) ? "L" : "M"}${pixel(mid, y[at])}`, pen(place)),
      ...(bars ? [] : dotted.map((at) => dot(...pixel(x[at], y[at]), 3, fill))),
      path(bounded, (at, mid) => `M${pixel(mid, low[at])}L${pixel(mid, high[at])}`, { class: "interval" }),
    ];
  });
  const spots = series.flatMap(([name, y], place) => rows.filter((at) => bars || y[at] !== null).map((at) => ({
    [sideways ? "y" : "x"]: middle(place, at),
    [sideways ? "x" : "y"]: bars || series.length === 1 ? undefined : y[at],
    tip() {
      const ends = (bounds[place] ?? []).map((side) => side[at]).filter(Number.isFinite);
      const interval = ends.length === 2 ? ` (${ends.map(amount).join(" to ")})` : "";
      return [labels[at], `${name}: ${y[at] === null ? "no data" : amount(y[at]) + interval}`];
    },
  })));
  const key = series.map(([name], place) =>
    keyEntry(name, bars ? dot(0, 0, 5, pen(place).stroke, 2) : shape("path", { d: "M-12 0H12", ...pen(place) })));
  const tallest = sideways && extent([series.length, ...along.ticks.map(([, lines]) => lines.length)])[1];
  return {
    x: sideways ? up : along, y: sideways ? along : up, marks, spots, key: key.length > 1 ? key : [],
    height: sideways ? 72 + x.length * (LINE_HEIGHT * tallest + 6) : series.length > 2 ? 300 : 250,
  };
}

function startChart(element) {
  const chart = dataIn(element.parentElement);
  plot(element, () => 0, (width) => chartFigure(chart, width));
}

// There are more groups than colours, so a click in the key picks one out.
function startMap(element) {
  const { x, y, groups, quotes, names } = dataIn(element.parentElement);
  const kinds = [...new Set(groups)].sort(collator.compare);
  const picked = () => state[element.id] ?? null;
  const mark = (place, ...where) => dot(...where, COLOURS[place % COLOURS.length], Math.floor(place / COLOURS.length));
  const key = kinds.map((name, place) => make("button", {
    type: "button", onclick: () => change({ [element.id]: picked() === place ? null : place }),
  }, keyEntry(name, mark(place, 0, 0, 4.5))));
  view(picked, () => key.forEach((button, place) => button.setAttribute("aria-pressed", picked() === place)));
  details[element.id] = (at) => [groups[at] || "A text", quotation(quotes[at])];
  const opening = (text) => text.match(/^.{110}(?=.)/su)?.[0].concat("…") ?? text;
  const isShown = (at) => picked() === null || groups[at] === kinds[picked()];
  plot(element, picked, (width) => ({
    x: { range: extent(x) }, y: { range: extent(y) }, height: Math.min(width, 480), key: key.length > 1 ? key : [],
    marks: (X, Y) => groups.map((name, at) => {
      const one = mark(kinds.indexOf(name), X(x[at]), Y(y[at]), x.length > 500 ? 3.2 : 4.5);
      one.classList.toggle("faint", !isShown(at));
      return one;
    }),
    spots: [...groups.keys()].filter(isShown).map((at) => ({
      x: x[at], y: y[at], act: quotes.length ? () => goTo({ opened: [element.id, at] }) : null,
      tip: () => [groups[at], opening(store.texts[quotes[at]?.[0]]?.[0] ?? names[at] ?? "")],
    })),
  }));
}
