"use strict";
// The look-up of products, the tabs, and the start of every view.

const MOST_CHOICES = 12;

function startProducts({ element, names, trend }) {
  const [typedKey, productKey] = ["typed", "product"].map((name) => `${element.id}.${name}`);
  const input = element.querySelector(".pick");
  const keys = names.map(folded);
  const typed = () => state[typedKey]?.trim() ?? "";
  const matching = (query) => {
    const matches = hasWords(query);
    return names.filter((_, at) => matches(keys[at]));
  };
  // Words that fit several products choose none of them.
  const meant = (query) => {
    const found = matching(query);
    const exact = found.find((name) => name === query) ?? found.find((name) => folded(name) === folded(query));
    return exact ?? (found.length === 1 ? found[0] : null);
  };
  const product = () => (productKey in state ? state[productKey] : names[0]);
  bind(input, typedKey);
  input.oninput = () =>
    change({ [typedKey]: input.value, [productKey]: input.value.trim() ? meant(input.value.trim()) : names[0] });

  view(() => [typed(), product()], () => {
    const others = typed() ? matching(typed()).filter((name) => name !== product()) : [];
    const choice = (name) => make("button", { type: "button", onclick: () => change({ [productKey]: name }) }, name);
    const first = others.length > MOST_CHOICES ? `, of which these are the first ${MOST_CHOICES}` : "";
    element.querySelector(".matches").textContent = others.length
      ? `${product() ? "Other products" : "Products"} with these words: ${amount(others.length)}${first}.`
      : product() ? "" : `None of the ${amount(names.length)} products has “${typed()}” in its name.`;
    element.querySelector(".choices").replaceChildren(...others.slice(0, MOST_CHOICES).map(choice));
    element.querySelector(".product").hidden = !product();
  });
  const figures = dataIn(element.querySelector(".figures"));
  view(product, () => {
    element.querySelector(".picked").replaceChildren(make("bdi", {}, product() ?? ""));
    all(".figures dd", element).forEach((figure, place) => {
      const { labels, codes } = figures[place];
      figure.textContent = labels[codes[names.indexOf(product())]] || "–";
    });
  });
  const test = ({ columns: [{ texts }] }) => (row) => texts[row] === product();
  for (const table of all(".table", element)) new DataTable(table, { reads: product, asked: () => "", test });
  if (!trend) return;
  plot(element.querySelector(".plot"), product, (width) => chartFigure({
    title: trend.title, shape: "bar", x: trend.periods, series: [[trend.unit, trend.values[names.indexOf(product())] ?? trend.periods.map(() => null)]],
    bounds: [], x_label: "", y_label: trend.unit,
  }, width));
}

function startBrowser(browser) {
  const [tabs, panels] = ["tab", "tabpanel"].map((role) => all(`[role=${role}]`, browser));
  const chosen = () => state[browser.id] ?? 0;
  view(chosen, () => tabs.forEach((tab, place) => {
    tab.setAttribute("aria-selected", place === chosen());
    tab.tabIndex = place === chosen() ? 0 : -1;
    panels[place].hidden = place !== chosen();
  }));
  tabs.forEach((tab, place) => {
    tab.onclick = () => {
      change({ [browser.id]: place });
      panels[place].firstElementChild.scrollIntoView({ block: "nearest" });
    };
    tab.onkeydown = (event) => {
      const target = { ArrowDown: place + 1, ArrowUp: place - 1, Home: 0, End: -1 }[event.key];
      if (target === undefined) return;
      event.preventDefault();
      change({ [browser.id]: (target + tabs.length) % tabs.length });
      tabs[chosen()].focus();
    };
  });
}

function startFold(fold) {
  fold.ontoggle = () => change({ [fold.id]: fold.open });
  view(() => state[fold.id], () => { fold.open = Boolean(state[fold.id]); });
}

document.body.classList.add("live");
for (const table of all(".table.searched")) new DataTable(table, searchFilter(table));
for (const quotes of all(".quotes")) quotes.append(...dataIn(quotes).map(quotation));
for (const network of all(".network.fixed")) startNetwork(network, () => 0, () => dataIn(network));
for (const words of all(".word-lists dd")) words.dir = direction(words.textContent);
all("details").forEach(startFold);
all(".browser").forEach(startBrowser);
all(".chart").forEach(startChart);
all(".map").forEach(startMap);
all(".rules").forEach(startRules);
lookUps.forEach(startProducts);
startDialog();
startTips();
linkLabels(document);
redraw();
