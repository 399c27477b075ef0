"use strict";

// Okabe and Ito's colours, after the page's own blue. All show on light and on dark.
const COLOURS = ["#3d84c6", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8b98a5"];
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash"];
const SYMBOLS = ["circle", "diamond", "square", "triangle-up"];
const SETTINGS = { displayModeBar: false, showSendToCloud: false, showTips: false, typesetMath: false };

// plotly reads tags and entities in every label.
const plain = (text) => String(text).replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const linesOf = (text, most) => text.match(new RegExp(`\\S.{0,${most - 1}}(?=\\s|$)|\\S{1,${most}}`, "gsu")) ?? [];
const wrapped = (text, most = 39) => linesOf(text, most).map(plain).join("<br>");
const axis = (title, more) => ({
  title: { text: plain(title), standoff: 8, font: { size: 12 } }, automargin: true, fixedrange: true, zeroline: false,
  ticklabelstandoff: 4, ...more,
});

// `figure(width)` gives the traces and the layout. The style sheet colours the text and the grid.
function plot(element, reads, figure, onPoint) {
  fitted(element, reads, (width) => {
    if (!window.Plotly) document.body.append(make("script", {}, document.querySelector("#plotly").text));
    const [traces, layout] = figure(width);
    Plotly.react(element, traces, {
      width, height: 250, margin: { l: 8, r: 16, t: 8, b: 8 },
      font: { family: getComputedStyle(element).fontFamily, size: 12 },
      hoverlabel: { bgcolor: "#fff", font: { color: "#1b2733" }, align: "left" },
      legend: { orientation: "h", y: 1, yanchor: "bottom" }, hovermode: "closest",
      paper_bgcolor: "transparent", plot_bgcolor: "transparent", colorway: COLOURS, dragmode: false, ...layout,
    }, SETTINGS);
    element.removeAllListeners("plotly_click");
    if (onPoint) element.on("plotly_click", ({ points }) => onPoint(points[0].customdata));
  });
}

// Numbers and dates form a scale, so some of their labels can be left out. Names can't.
function chartFigure(chart, width) {
  const named = chart.x.some((x) => typeof x === "string");
  const labels = chart.x.map(String);
  const room = 7.5 * Math.max(...labels.map((label) => label.length)) + 8;
  const step = Math.ceil((labels.length * room) / (width - 70));
  const scale = labels.every((label) => /^(\d+ )?([A-Z][a-z]{2} )?\d[\d,.–+QW-]*s?$/.test(label));
  const sideways = named && !scale && step > 1 && chart.shape === "bar";
  const x = named ? [...labels.keys()] : chart.x;
  const [along, up] = sideways ? "yx" : "xy";
  const traces = chart.series.map(([name, y], place) => {
    const [low, high] = chart.bounds[place] ?? [];
    const tip = (value, at) => `${wrapped(labels[at])}<br>${plain(name)}: ${value === null ? "no data" : amount(value)}` +
      (low && value !== null ? ` (${amount(low[at] ?? NaN)} to ${amount(high[at] ?? NaN)})` : "");
    const dotted = x.length <= 60 || y.includes(null);
    return {
      ...(chart.shape === "line"
        ? { type: "scatter", mode: dotted ? "lines+markers" : "lines", line: { dash: DASHES[place % DASHES.length] } }
        : { type: "bar", orientation: sideways ? "h" : "v" }),
      name: wrapped(name), [along]: x, [up]: y, hoverinfo: "text", hovertext: y.map(tip),
      [`error_${up}`]: low && {
        array: y.map((value, at) => high[at] - value), arrayminus: y.map((value, at) => value - low[at]),
        thickness: 1, width: 0,
      },
    };
  });
  const ticks = x.filter((at) => !scale || (x.length - 1 - at) % step === 0);
  const ticktext = named && ticks.map((at) => wrapped(labels[at], Math.round(width / 20)));
  const tallest = sideways && Math.max(...ticktext.map((text) => text.split("<br>").length), traces.length);
  return [traces, {
    [`${along}axis`]: axis(chart.x_label, {
      showgrid: false,
      ...(named && { tickvals: ticks, ticktext, range: sideways ? [x.length - 0.5, -0.5] : [-0.5, x.length - 0.5] }),
      ...(scale && { tickangle: 0 }),
    }),
    [`${up}axis`]: axis(chart.y_label, { rangemode: "tozero", separatethousands: true }),
    ...(sideways && { height: 80 + x.length * (15 * tallest + 6) }),
    ...(chart.shape === "line" && traces.length > 2 && { height: 340 }),
    showlegend: traces.length > 1, bargap: 0.15, hovermode: chart.shape === "line" ? "closest" : along,
  }];
}

function startChart(element) {
  const chart = dataIn(element.parentElement);
  plot(element, () => 0, (width) => chartFigure(chart, width));
}

function startMap(element) {
  const { x, y, groups, quotes, names } = dataIn(element.parentElement);
  const traces = [...new Set(groups)].sort(collator.compare).map((name, place) => {
    const dots = [...groups.keys()].filter((dot) => groups[dot] === name);
    const tip = (dot) => [name, [...(store.texts[quotes[dot]?.[0]]?.[0] ?? names[dot] ?? "")].slice(0, 110).join("")];
    return {
      type: "scatter", mode: "markers", name: wrapped(name), customdata: dots, hoverinfo: "text",
      x: dots.map((dot) => x[dot]), y: dots.map((dot) => y[dot]),
      hovertext: dots.map((dot) => tip(dot).filter(Boolean).map((text) => wrapped(text)).join("<br>")),
      marker: { size: x.length > 500 ? 6 : 9, opacity: 0.8, symbol: SYMBOLS[Math.floor(place / COLOURS.length) % 4] },
    };
  });
  details[element.id] = (dot) => [groups[dot] || "A text", quotation(quotes[dot])];
  const bare = () => axis("", { visible: false });
  plot(element, () => 0, (width) => [traces, {
    xaxis: bare(), yaxis: bare(), showlegend: traces.length > 1,
    height: 420 + (width < 600 ? 19 : 6) * traces.length,
    legend: { orientation: "h", y: 0, yanchor: "top", itemclick: false, itemdoubleclick: false },
  }], (dot) => quotes.length && goTo({ opened: [element.id, dot] }));
}
