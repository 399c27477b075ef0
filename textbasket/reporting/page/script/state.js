"use strict";
// All that the reader has chosen is in `state`. Controls only change it, and views only draw from it.
// Users' text reaches the page through text nodes and attributes only.

let state = history.state ?? {};
let printing = false;
let saving, svgSpace;
const views = [];
const PAPER_WIDTH = 680;

// `draw` runs whenever `reads()` gives something new.
const view = (reads, draw) => views.push({ reads, draw });

function redraw() {
  for (const one of views) {
    const read = JSON.stringify([one.reads()]);
    if (read !== one.drawn) one.draw();
    one.drawn = read;
  }
}

// The state is kept in the history, so Back brings controls and rows back together.
function change(patch) {
  state = { ...state, ...patch };
  clearTimeout(saving);
  saving = setTimeout(save, 30);
  redraw();
}
const save = () => history.replaceState(state, "");

function goTo(patch) {
  save();
  history.pushState(null, "");
  change(patch);
}

addEventListener("popstate", (event) => change(state = event.state ?? state));
for (const name of ["beforeprint", "afterprint"]) {
  addEventListener(name, () => {
    printing = name === "beforeprint";
    redraw();
  });
}

// A view that is drawn to fit its width, and not while it is hidden.
function fitted(element, reads, draw) {
  let measured = 0;
  const width = () => (printing ? PAPER_WIDTH : measured);
  view(() => [width(), reads()], () => width() && draw(width()));
  // Each is a task of its own, after the first paint, so the page answers in the meantime.
  new ResizeObserver(() => setTimeout(() => {
    measured = element.clientWidth;
    redraw();
  })).observe(element);
}

function bind(input, key, initial = "") {
  input.oninput = () => change({ [key]: input.value });
  view(() => state[key], () => { input.value = state[key] ?? initial; });
}

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function shape(tag, attributes, ...children) {
  const element = document.createElementNS(svgSpace ??= document.querySelector("svg").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const dataIn = (element) => JSON.parse(element.querySelector(":scope > script").textContent);
const amount = (number) => number.toLocaleString("en", { maximumFractionDigits: Math.abs(number) < 1 ? 4 : 2 });
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function hasWords(query) {
  const words = folded(query).split(/\s+/);
  return (line) => words.every((word) => line.includes(word));
}

// By most of the letters, since a line of Arabic may well begin with a Latin name.
function direction(text) {
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  return 2 * count(/[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/g) > count(/\p{L}/gu) ? "rtl" : "ltr";
}
