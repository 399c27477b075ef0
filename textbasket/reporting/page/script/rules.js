"use strict";
// A search and sliders that filter a scatter, a network and tables of rules together.

// Each stop is a value that some rule has, so every part of the slider does something.
function sliderFilter(slider, key, { values, labels, codes }) {
  const rowOf = new Map(values.map((value, row) => [Number(value), row]));
  const stops = [...rowOf.keys()].sort((a, b) => a - b);
  const reads = () => Math.min(state[key] ?? 0, stops.length - 1);
  const text = () => labels[codes[rowOf.get(stops[reads()])]];
  slider.max = stops.length - 1;
  bind(slider, key, 0);
  view(reads, () => {
    slider.parentElement.querySelector("output").textContent = text();
    slider.setAttribute("aria-valuetext", text());
  });
  return {
    reads,
    asked: () => (reads() ? `have ${slider.name.replace("_", " ")} of ${text()} or more` : ""),
    test(table) {
      const own = table.column(slider.name).values;
      return (row) => !reads() || own[row] >= stops[reads()];
    },
  };
}

const allOf = (filters) => ({
  reads: () => filters.map((filter) => filter.reads()),
  asked: () => filters.map((filter) => filter.asked()).filter(Boolean).join(" and "),
  test(table) {
    const tests = filters.map((filter) => filter.test(table));
    return (row) => tests.every((test) => test(row));
  },
});

// The measures of a rule settle its four counts.
function fourCounts(table, row) {
  const [both, support, confidence, lift, adjusted] =
    ["count", "support", "confidence", "lift", "adjusted_lift"].map((name) => table.column(name)?.values[row]);
  const total = Math.round(both / support);
  const [left, right] = [both / confidence, (total * confidence) / lift].map(Math.round);
  const side = (name) => table.labels(table.column(name), row);
  const line = (heading, ...counts) =>
    make("tr", {}, make("th", {}, heading), ...counts.map((count) => make("td", {}, amount(count))));
  const about = (count) => amount(Number(count.toFixed(count < 10 ? 1 : 0)));
  const chance = `If A and B were unrelated, about ${about((left * right) / total)} baskets would hold both` +
    (adjusted ? `, or about ${about(both / adjusted)} once the sizes of the baskets are allowed for.` : ".");
  return [
    "The counts behind a rule",
    make("p", {}, "A: ", ...side("antecedent")),
    make("p", {}, "B: ", ...side("consequent")),
    make("table", { className: "four" },
      make("tr", {}, ...["Baskets", "with B", "without B", "all"].map((text) => make("th", {}, text))),
      line("with A", both, left - both, left),
      line("without A", right - both, total - left - right + both, total - left),
      line("all", right, total - right, total)),
    make("p", {}, `${chance} In fact ${amount(both)} do.`),
  ];
}

// From pale blue through purple to orange, as `part` goes from 0 to 1.
function shade(part) {
  const [from, to] = [[125, 178, 226], [135, 96, 190], [235, 120, 0]].slice(Number(part > 0.5));
  return `rgb(${from.map((one, at) => Math.round(one + (to[at] - one) * (2 * part - (part > 0.5))))})`;
}

// The axes and the colours are those of all the rules, so they stay put as the reader filters.
function scatterFigure(table, liftName, tip, explain) {
  const [support, confidence, lift] = ["support", "confidence", liftName].map((name) => table.column(name).values);
  const [least, most] = extent(support.map(Math.log10));
  const [low, high] = extent(lift.map(Math.log).filter(Number.isFinite));
  const percent = (share) => [`${Number((100 * share).toPrecision(3))}%`];
  const supports = [0.05, 0.35, 0.65, 0.95].map((part) =>
    Number((10 ** (least + part * (most - least))).toPrecision(most - least > 0.8 ? 1 : 2)));
  const ticks = [...new Set(supports)].map((share) => [Math.log10(share), percent(share)]);
  const rows = table.rows().sort((a, b) => lift[a] - lift[b]);
  const colour = (row) => shade(Math.min(Math.max((Math.log(lift[row]) - low) / (high - low) || 0, 0), 1));
  return {
    x: { title: "support, on a log scale", grid: true, ticks, range: padded(extent([least, most, ...ticks.map(([at]) => at)]), 0.05) },
    y: { title: "confidence", grid: true, range: [0, 1.03], ticks: [0, 0.25, 0.5, 0.75, 1].map((at) => [at, percent(at)]) },
    height: printing ? 260 : 360,
    key: [liftName.replace("_", " "), ...(high > low ? [0, 0.5, 1] : [0]).map((part) =>
      keyEntry(Math.exp(low + part * (high - low)).toFixed(1), dot(0, 0, 5, shade(part))))],
    marks: (X, Y) => rows.map((row) => dot(X(Math.log10(support[row])), Y(confidence[row]), table.size > 300 ? 3.5 : 5, colour(row))),
    spots: rows.map((row) => ({ x: Math.log10(support[row]), y: confidence[row], tip: () => tip(row), act: () => explain(row) })),
  };
}

function startRules(element) {
  const { lift, of_baskets: ofBaskets } = dataIn(element);
  const filters = [searchFilter(element)];
  const filter = allOf(filters);
  const tables = all(".table", element).map((one) => new DataTable(one, filter));
  const [table] = tables;
  for (const slider of all("[type=range]", element)) {
    filters.push(sliderFilter(slider, `${element.id}.${slider.name}`, table.column(slider.name)));
  }
  view(filter.reads, () => {
    const asked = filter.asked() && ` that ${filter.asked()}`;
    element.querySelector(".kept").textContent = `Shown below: the ${amount(table.rows().length)} of ${amount(table.size)} rules${asked}.`;
    element.querySelector(".kept").hidden = !asked;
  });
  for (const one of ofBaskets ? tables : []) {
    one.explained = true;
    details[one.element.id] = (row) => fourCounts(one, row);
  }
  const text = (name, row) => table.column(name).texts[row];
  const tip = (row) => [
    text("antecedent", row), `→ ${text("consequent", row)}`,
    ["support", "confidence", lift].map((name) => `${name.replace("_", " ")} ${text(name, row)}`).join(", "),
  ];
  const explain = (row) => ofBaskets && goTo({ opened: [table.element.id, row] });
  plot(element.querySelector(".rule-plot"), filter.reads, () => scatterFigure(table, lift, tip, explain));

  const ends = (row) => ["antecedent", "consequent"].map((side) => text(side, row));
  const isSimple = (row) => ends(row).every((end) => end.split(LIST_MARKS).filter(Boolean).length === 1);
  const link = (row) => {
    const [start, end] = ends(row).map(unquoted);
    const weight = table.column("confidence").values[row];
    return { start, end, weight, tip: tip(row).join(" "), simple: isSimple(row), act: () => explain(row) };
  };
  for (const network of all(".network", element)) {
    startNetwork(network, table.choice, () => table.rows().map(link).sort((a, b) => b.simple - a.simple));
  }
}
