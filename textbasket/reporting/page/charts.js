"use strict";

// Okabe and Ito's colours, after the page's own blue. Lines differ in their dashes too.
const COLOURS = ["#2f73b3", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000"];
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash"];
const SETTINGS = { displayModeBar: false, showSendToCloud: false, showTips: false, typesetMath: false };
const WIDTH_WHILE_HIDDEN = 680;

// plotly reads tags and entities in every label.
const plain = (text) => String(text).replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const wrapped = (text) => (text.match(/\S.{0,38}(?=\s|$)|\S{1,39}/gsu) ?? []).map(plain).join("<br>");
const axis = (title, more) => ({
  title: { text: plain(title), standoff: 8 },
  automargin: true, fixedrange: true, zeroline: false, gridcolor: "#e8ecf0", ...more,
});

// `figure()` gives the traces and the layout. This gives a function that draws them again.
function plot(element, figure) {
  let width;
  const draw = async () => {
    const [traces, layout] = figure();
    const height = parseFloat(getComputedStyle(element).height) || 220;
    width = element.clientWidth || width || WIDTH_WHILE_HIDDEN;
    await Plotly.react(element, traces, {
      width, height,
      margin: { l: 8, r: 8, t: 8, b: 8 },
      font: { family: getComputedStyle(element).fontFamily, size: 12, color: "#566370" },
      hoverlabel: { bgcolor: "#fff", font: { color: "#1b2733" }, align: "left" },
      colorway: COLOURS, dragmode: false, ...layout,
    }, SETTINGS);
    for (const svg of element.querySelectorAll(".main-svg")) {
      svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    }
  };
  new ResizeObserver(() => {
    if (element.clientWidth && element.clientWidth !== width && !matchMedia("print").matches) draw();
  }).observe(element);
  draw();
  return draw;
}

// Numbers and dates form a scale, so some can be left out and the rest stay level.
function thinned(labels, width) {
  if (!labels.every((label) => /^(\d+ )?([A-Z][a-z]{2} )?[\d,.–+-]+$/.test(label))) return {};
  const room = 8 * Math.max(...labels.map((label) => label.length)) + 10;
  const step = Math.ceil((labels.length * room) / (width - 70));
  return { tickangle: 0, tickvals: labels.filter((_, at) => (labels.length - 1 - at) % step === 0) };
}

function startChart(element) {
  const chart = dataIn(element.parentElement);
  const named = chart.x.some((x) => typeof x === "string");
  const x = named ? chart.x.map(plain) : chart.x;
  const amount = (y) => (y ?? 0).toLocaleString("en", { maximumFractionDigits: Math.abs(y) < 1 ? 4 : 2 });
  const whiskers = (y, [low, high]) => ({
    array: y.map((value, at) => high[at] - value), arrayminus: y.map((value, at) => value - low[at]),
    color: "#1b2733", thickness: 1, width: 0,
  });
  const span = (bounds, at) => (bounds ? ` (${amount(bounds[0][at])} to ${amount(bounds[1][at])})` : "");
  const traces = chart.series.map(([name, y], place) => ({
    ...(chart.shape === "line"
      ? { type: "scatter", mode: x.length > 60 ? "lines" : "lines+markers", line: { dash: DASHES[place % DASHES.length] } }
      : { type: "bar" }),
    name: plain(name), x, y, hoverinfo: "text",
    ...(chart.bounds[place] && { error_y: whiskers(y, chart.bounds[place]) }),
    hovertext: y.map((value, at) =>
      `${plain(chart.x[at])}<br>${plain(name)}: ${amount(value)}${span(chart.bounds[place], at)}`),
  }));
  plot(element, () => [traces, {
    xaxis: axis(chart.x_label, {
      type: named ? "category" : "linear", showgrid: false,
      ...(named && thinned(x, element.clientWidth || WIDTH_WHILE_HIDDEN)),
    }),
    yaxis: axis(chart.y_label, { rangemode: "tozero", separatethousands: true }),
    showlegend: traces.length > 1, legend: { orientation: "h", y: 1.15 }, bargap: 0.15,
  }]);
}

// Each stop is a value that some rule has, so every part of the slider does something.
function startSlider(slider, table) {
  const { values, texts } = table.column(slider.name);
  const rowOf = new Map([...values.keys()].map((row) => [Number(values[row]), row]));
  const stops = [...rowOf.keys()].sort((a, b) => a - b);
  slider.max = stops.length - 1;
  slider.oninput = () => {
    const least = stops[slider.value];
    const text = texts[rowOf.get(least)];
    slider.parentElement.querySelector("output").textContent = text;
    slider.setAttribute("aria-valuetext", text);
    table.filter(slider.name, (row) => Number(values[row]) >= least);
  };
  slider.oninput();
}

function scatterOf(table, liftName) {
  const liftLabel = liftName.replace("_", " ");
  const [left, right, support, confidence, lift] =
    ["antecedent", "consequent", "support", "confidence", liftName].map((name) => table.column(name));
  const range = (values) => [Math.min(...values), Math.max(...values)];
  const [least, most] = range(support.values).map(Math.log10);
  const [low, high] = range(lift.values).map(Math.log);
  const ticks = high > low ? [low, (low + high) / 2, high] : [low];
  const supports = [0.05, 0.35, 0.65, 0.95].map((part) =>
    Number((10 ** (least + part * (most - least))).toPrecision(most - least > 0.8 ? 1 : 2)));
  const tip = (row) =>
    `${wrapped(left.texts[row])}<br>→ ${wrapped(right.texts[row])}<br>` +
    `support ${support.texts[row]}, confidence ${confidence.texts[row]}, ` +
    `${liftLabel} ${lift.texts[row]}`;
  return () => {
    const rows = [...table.rows].sort((a, b) => lift.values[a] - lift.values[b]);
    const marker = {
      size: table.order.length > 300 ? 7 : 10, opacity: 0.85, line: { color: "#fff", width: 0.5 },
      color: rows.map((row) => Math.log(lift.values[row])), cmin: low, cmax: high + 1e-9,
      colorscale: [[0, "#9cc3e6"], [0.5, "#2f73b3"], [1, "#0b2038"]],
      colorbar: {
        title: { text: liftLabel, side: "right" }, thickness: 10, outlinewidth: 0,
        tickvals: ticks, ticktext: ticks.map((tick) => Math.exp(tick).toFixed(1)),
      },
    };
    const dots = {
      type: "scatter", mode: "markers", marker, hoverinfo: "text", hovertext: rows.map(tip),
      x: rows.map((row) => support.values[row]), y: rows.map((row) => confidence.values[row]),
    };
    return [[dots], {
      xaxis: axis("support", {
        type: "log", tickformat: ".2~p", tickvals: supports, range: [least - 0.05, most + 0.05],
      }),
      yaxis: axis("confidence", { tickformat: ".0%", range: [0, 1.03] }),
      hovermode: "closest",
    }];
  };
}

function startRules(element) {
  const table = tables.get(element.querySelector(".table"));
  for (const slider of element.querySelectorAll("[type=range]")) startSlider(slider, table);
  const draw = plot(element.querySelector(".rule-plot"), scatterOf(table, element.dataset.lift));
  table.onFilter = () => {
    const kept = new Set(table.rows);
    for (const link of element.querySelectorAll("[data-row]")) {
      link.classList.toggle("filtered", !kept.has(Number(link.dataset.row)));
    }
    draw();
  };
}

document.querySelectorAll(".chart").forEach(startChart);
document.querySelectorAll(".rules").forEach(startRules);
