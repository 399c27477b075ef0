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

function scatterFigure(table, liftName, tip) {
  const [support, confidence, lift] = ["support", "confidence", liftName].map((name) => table.column(name).values);
  const range = (values) => [Math.min(...values), Math.max(...values)];
  const [least, most] = range(support).map(Math.log10);
  const [low, high] = range(lift).map(Math.log);
  const ticks = high > low ? [low, (low + high) / 2, high] : [low];
  const supports = [0.05, 0.35, 0.65, 0.95].map((part) =>
    Number((10 ** (least + part * (most - least))).toPrecision(most - least > 0.8 ? 1 : 2)));
  const rows = table.rows().sort((a, b) => lift[a] - lift[b]);
  const marker = {
    size: table.size > 300 ? 7 : 10, opacity: 0.85,
    color: rows.map((row) => Math.log(lift[row])), cmin: low, cmax: high + 1e-9,
    colorscale: [[0, "#8db8e0"], [0.5, "#3d74b6"], [1, "#e06c00"]],
    colorbar: {
      title: { text: liftName.replace("_", " "), side: "right" }, thickness: 10, outlinewidth: 0,
      tickvals: ticks, ticktext: ticks.map((tick) => Math.exp(tick).toFixed(1)),
    },
  };
  const dots = {
    type: "scatter", mode: "markers", marker, customdata: rows, hoverinfo: "text",
    hovertext: rows.map((row) => tip(row).map((text) => wrapped(text)).join("<br>")),
    x: rows.map((row) => support[row]), y: rows.map((row) => confidence[row]),
  };
  return [[dots], {
    xaxis: axis("support", { type: "log", tickformat: ".2~p", tickvals: supports, range: [least - 0.05, most + 0.05] }),
    yaxis: axis("confidence", { tickformat: ".0%", range: [0, 1.03] }),
    height: printing ? 260 : 360,
  }];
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
  plot(element.querySelector(".rule-plot"), filter.reads, () => scatterFigure(table, lift, tip), explain);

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
