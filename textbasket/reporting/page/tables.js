"use strict";
// Users' text reaches the page through textContent only.

const dataIn = (element) =>
  JSON.parse(element.querySelector(":scope > script[type='application/json']").textContent);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator("en", { numeric: true });

function csvText(text) {
  // A spreadsheet would run text that starts like a formula.
  const guarded = /^'*[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

class DataTable {
  constructor(element) {
    const data = dataIn(element);
    this.element = element;
    this.title = data.title;
    this.pageRows = data.page_rows;
    this.columns = data.columns;
    for (const column of this.columns) {
      column.texts = column.codes.map((code) => column.labels[code]);
    }
    this.shown = data.pick ? this.columns.slice(1) : this.columns;
    this.order = [...Array(data.size).keys()];
    this.tests = new Map();
    this.onFilter = () => {};

    this.headers = [...element.querySelectorAll("th")];
    this.headers.forEach((header, place) => {
      header.querySelector("button").onclick = () => this.sort(place);
    });
    this.part("previous").onclick = () => this.turnTo(this.page - 1);
    this.part("next").onclick = () => this.turnTo(this.page + 1);
    this.part("download").onclick = () => this.download(data.pick ? this.order : this.rows);
    if (data.pick) this.offerChoices();
    else this.part("search").oninput = (event) => this.search(event.target.value);
    this.refresh();
  }

  part(name) {
    return this.element.querySelector(`.${name}`);
  }

  column(name) {
    return this.columns.find((column) => column.name === name);
  }

  filter(name, test) {
    this.tests.set(name, test);
    this.refresh();
  }

  search(query) {
    this.lines ??= this.columns[0].texts.map((_, row) =>
      folded(this.columns.map((column) => column.texts[row]).join("\n")));
    const words = folded(query).split(/\s+/);
    this.filter("search", (row) => words.every((word) => this.lines[row].includes(word)));
  }

  offerChoices() {
    const { labels, codes } = this.columns[0];
    const keys = labels.map(folded);
    this.element.querySelector("datalist").append(...labels.map((label) => new Option(label, label)));
    const pick = (typed) => {
      const key = folded(typed.trim());
      const code = [labels.indexOf(typed), keys.indexOf(key), keys.findIndex((one) => one.includes(key))]
        .find((place) => place >= 0);
      this.part("picked").textContent =
        code === undefined ? `Nothing is listed for “${typed}”.` : `Baskets with ${labels[code]}`;
      this.filter("pick", (row) => codes[row] === code);
    };
    this.part("pick").placeholder = labels[0];
    this.part("pick").oninput = (event) => pick(event.target.value);
    pick("");
  }

  sort(place) {
    const { values, texts } = this.shown[place];
    const before = this.headers[place].getAttribute("aria-sort");
    const falling = before ? before === "ascending" : Boolean(values);
    for (const header of this.headers) header.removeAttribute("aria-sort");
    this.headers[place].setAttribute("aria-sort", falling ? "descending" : "ascending");
    const compare = values
      ? (a, b) => Number(values[a]) - Number(values[b])
      : (a, b) => collator.compare(texts[a], texts[b]);
    const blank = (row) => texts[row] === "";
    this.order.sort((a, b) => blank(a) - blank(b) || (falling ? compare(b, a) : compare(a, b)) || a - b);
    this.refresh();
  }

  refresh() {
    const tests = [...this.tests.values()];
    this.rows = this.order.filter((row) => tests.every((test) => test(row)));
    this.turnTo(0);
    this.onFilter();
  }

  turnTo(page) {
    const last = Math.max(Math.ceil(this.rows.length / this.pageRows) - 1, 0);
    this.page = Math.min(Math.max(page, 0), last);
    const first = this.page * this.pageRows;
    const rows = this.rows.slice(first, first + this.pageRows);
    const body = this.element.querySelector("tbody");
    body.replaceChildren();
    for (const row of rows) {
      const line = body.insertRow();
      for (const column of this.shown) {
        const cell = line.insertCell();
        cell.textContent = column.texts[row];
        if (column.values) cell.className = "number";
      }
    }
    const [from, to, total] =
      [first + 1, first + rows.length, this.rows.length].map((n) => n.toLocaleString("en"));
    this.part("count").textContent = rows.length ? `Rows ${from}–${to} of ${total}.` : "No rows match.";
    // A disabled button would lose the keyboard's focus.
    for (const [name, end] of [["previous", 0], ["next", last]]) {
      this.part(name).setAttribute("aria-disabled", this.page === end);
      this.part(name).hidden = last === 0;
    }
  }

  download(rows) {
    const cell = (column, row) =>
      column.values ? String(column.values[row] ?? "").replace("Infinity", "inf") : csvText(column.texts[row]);
    const lines = [
      this.columns.map((column) => csvText(column.name)),
      ...rows.map((row) => this.columns.map((column) => cell(column, row))),
    ];
    // Excel needs the byte-order mark to read UTF-8.
    const file = new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\n`)], { type: "text/csv" });
    const link = document.createElement("a");
    link.href = URL.createObjectURL(file);
    link.download = `${folded(this.title).match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "table"}.csv`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}

function startBrowser(browser) {
  const tabs = [...browser.querySelectorAll("[role=tab]")];
  const panels = browser.querySelectorAll("[role=tabpanel]");
  const choose = (chosen) => tabs.forEach((tab, place) => {
    tab.setAttribute("aria-selected", place === chosen);
    tab.tabIndex = place === chosen ? 0 : -1;
    panels[place].hidden = place !== chosen;
  });
  tabs.forEach((tab, place) => {
    tab.onclick = () => choose(place);
    tab.onkeydown = (event) => {
      const target = { ArrowDown: place + 1, ArrowUp: place - 1, Home: 0, End: -1 }[event.key];
      if (target === undefined) return;
      event.preventDefault();
      const next = (target + tabs.length) % tabs.length;
      choose(next);
      tabs[next].focus();
    };
  });
  choose(0);
}

document.body.classList.add("live");
const tables = new Map([...document.querySelectorAll(".table")].map((one) => [one, new DataTable(one)]));
document.querySelectorAll(".browser").forEach(startBrowser);
