"use strict";

const collator = new Intl.Collator("en", { numeric: true });
const LIST_MARKS = /("(?:[^"]|"")*"|, | → )/;
const unquoted = (item) => (/^"(?:[^"]|"")*"$/.test(item) ? item.slice(1, -1).replaceAll('""', '"') : item);

function csvText(text) {
  // A spreadsheet would run text that starts like a formula.
  const guarded = /^'*[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

// A filter says what it reads of the state, gives a table's test of a row, and words what it asks.
function searchFilter(element) {
  const key = `${element.id}.search`;
  bind(element.querySelector(".search"), key);
  const reads = () => state[key]?.trim() ?? "";
  return {
    reads,
    asked: () => reads() && `match “${reads()}”`,
    test(table) {
      const matches = hasWords(reads());
      return (row) => !reads() || matches(table.line(row));
    },
  };
}

class DataTable {
  constructor(element, filter) {
    Object.assign(this, dataIn(element), { element, filter, lines: [] });
    for (const column of this.columns) column.texts = column.codes.map((code) => column.labels[code]);
    this.shown = this.columns.filter((column) => !column.hidden);
    this.headers = all("th", element);
    this.headers.forEach((header, place) => { header.firstChild.onclick = () => this.sortBy(place); });
    this.part("previous").onclick = () => this.turn(-1);
    this.part("next").onclick = () => this.turn(1);
    this.part("download").onclick = () => this.download();
    view(() => [this.choice(), this.page()], () => this.draw());
  }

  part = (name) => this.element.querySelector(`.${name}`);
  column = (name) => this.columns.find((column) => column.name === name);
  line = (row) => (this.lines[row] ??= folded(this.columns.map((column) => column.texts[row]).join("\n")));
  sorting = () => state[`${this.element.id}.sort`] ?? [];
  choice = () => JSON.stringify([this.filter.reads(), this.sorting()]);

  // A page number holds only for the rows that it was chosen among.
  page() {
    const [choice, page] = state[`${this.element.id}.page`] ?? [];
    return choice === this.choice() ? page : 0;
  }

  turn(step) {
    const page = this.page() + step;
    if (page < 0 || page * this.page_rows >= this.rows().length) return;
    change({ [`${this.element.id}.page`]: [this.choice(), page] });
  }

  sortBy(place) {
    const [before, falling] = this.sorting();
    change({ [`${this.element.id}.sort`]: [place, before === place ? !falling : Boolean(this.shown[place].values)] });
  }

  rows() {
    const rows = this.order.filter(this.filter.test(this));
    const [place, falling] = this.sorting();
    if (!this.shown[place]) return rows;
    const { values, texts } = this.shown[place];
    const compare = values ? (a, b) => values[a] - values[b] : (a, b) => collator.compare(texts[a], texts[b]);
    const blank = (row) => texts[row] === "";
    return rows.sort((a, b) => blank(a) - blank(b) || (falling ? compare(b, a) : compare(a, b)));
  }

  // Each item of a list leads to its own evidence.
  labels(column, row) {
    const text = column.texts[row];
    return (column.is_list ? text.split(LIST_MARKS) : [text]).filter(Boolean).map((piece) => {
      if ([", ", " → "].includes(piece)) return piece;
      const label = make("bdi", { className: "label", dir: direction(piece) }, piece);
      if (column.is_list) label.dataset.label = unquoted(piece);
      return label;
    });
  }

  cell(column, row) {
    const text = column.texts[row];
    if (column.name === "count" && this.explained) {
      const button = make("button", { type: "button", className: "more", ariaLabel: `${text}: the counts behind this rule` }, text);
      button.onclick = () => goTo({ opened: [this.element.id, row] });
      return make("td", { className: "number" }, button);
    }
    if (column.values) return make("td", { className: "number" }, text);
    if (!column.in_context) {
      // An arrow points to the right in any script.
      return make("td", { dir: text.includes("→") ? "ltr" : direction(text) }, ...this.labels(column, row));
    }
    const [before, after] = ["left", "right"].map((side) => this.column(side).texts[row]);
    const line = make("div", { className: "concordance", dir: direction(before + text + after) });
    // With no spaces, the letters of Arabic would join up across the match on a phone.
    line.append(make("span", {}, before), " ", make("mark", {}, text), " ", make("span", {}, after));
    return make("td", {}, line);
  }

  draw() {
    const rows = this.rows();
    const first = this.page() * this.page_rows;
    const lines = rows.slice(first, first + this.page_rows).map((row) => {
      const line = make("tr", {}, ...this.shown.map((column) => this.cell(column, row)));
      line.dataset.within = this.columns[0].texts[row];
      return line;
    });
    this.element.querySelector("tbody").replaceChildren(...lines);
    linkLabels(this.element);
    const [sorted, falling] = this.sorting();
    this.headers.forEach((header, place) =>
      header.setAttribute("aria-sort", place !== sorted ? "none" : falling ? "descending" : "ascending"));
    this.element.classList.toggle("empty", !rows.length);
    this.part("count").textContent = rows.length
      ? `Rows ${amount(first + 1)}–${amount(first + lines.length)} of ${amount(rows.length)}.` : this.empty;
    this.part("asked").textContent = this.filter.asked() && `Only rows that ${this.filter.asked()} are shown.`;
    // A disabled button would lose the keyboard's focus.
    for (const [name, atEnd] of [["previous", !first], ["next", first + lines.length === rows.length]]) {
      this.part(name).setAttribute("aria-disabled", atEnd);
      this.part(name).hidden = rows.length <= this.page_rows;
    }
  }

  download() {
    const cell = (column, row) =>
      column.values ? String(column.values[row] ?? "").replace("Infinity", "inf") : csvText(column.texts[row]);
    const lines = [
      this.columns.map((column) => csvText(column.heading)),
      ...this.rows().map((row) => this.columns.map((column) => cell(column, row))),
    ];
    // Excel needs the byte-order mark to read UTF-8.
    const file = new Blob(["\ufeff", ...lines.map((line) => `${line.join(",")}\n`)], { type: "text/csv" });
    const name = folded(this.title).match(/[\p{L}\p{N}]+/gu)?.join("-") ?? "table";
    const link = make("a", { href: URL.createObjectURL(file), download: `${name}.csv` });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}
