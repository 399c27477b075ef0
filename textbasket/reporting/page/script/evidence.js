"use strict";
// The way from a label to what stands behind it: passages in a dialog, or a product's view.

const EXCERPT = 260;
const store = dataIn(document.querySelector("#evidence"));
const dialog = document.querySelector("dialog");
const lookUps = all(".products").map((element) => ({ element, ...dataIn(element) }));
const productHomes = new Map(lookUps.flatMap(({ element, names }) => names.map((name) => [name, element])));
const passagesByLabel = new Map();
for (const one of store.passages) passagesByLabel.set(one.label, [...(passagesByLabel.get(one.label) ?? []), one]);

// What the dialog can show: for each name, a function from a number to a title and contents.
const details = {
  passages(number) {
    const { label, within, summary, quotes } = store.passages[number];
    const title = [make("bdi", {}, label), ...(within && within !== label ? [" (", make("bdi", {}, within), ")"] : [])];
    return [make("span", {}, ...title), make("p", { className: "aside" }, summary), ...quotes.map(quotation)];
  },
};

function passagesFor(label, element) {
  const section = Number(element.closest("[data-section]")?.dataset.section);
  const within = element.closest("[data-within]")?.dataset.within;
  const sentence = element.closest(".findings dd")?.textContent;
  const some = passagesByLabel.get(label) ?? [];
  const own = some.filter((one) => one.section === section);
  return own.find((one) => one.within === within)
    ?? own.find((one) => !one.within || sentence?.includes(one.within))
    ?? (sentence && own[0]) ?? some.find((one) => !one.within);
}

function showProduct(name) {
  const home = productHomes.get(name);
  goTo({ [`${home.id}.product`]: name, [`${home.id}.typed`]: "", opened: null });
  home.scrollIntoView();
  home.querySelector(".picked").focus({ preventScroll: true });
}

function asButton(element, act) {
  element.setAttribute("role", "button");
  element.setAttribute("tabindex", 0);
  element.onclick = act;
  element.onkeydown = (event) => {
    if (![" ", "Enter"].includes(event.key)) return;
    event.preventDefault();
    act();
  };
}

function linkLabels(within) {
  for (const element of all(".label", within)) {
    const label = element.dataset.label ?? element.textContent;
    const passages = passagesFor(label, element);
    if (passages) asButton(element, () => goTo({ opened: ["passages", store.passages.indexOf(passages)] }));
    else if (productHomes.has(label)) asButton(element, () => showProduct(label));
  }
}

function quotation([number, marks]) {
  const [text, source] = store.texts[number];
  const letters = [...text]; // Marks count code points, and JavaScript's strings do not.
  const body = make("p", { dir: direction(text) });
  const show = (start, end) => {
    let at = start;
    const upTo = (place) => letters.slice(at, (at = Math.max(at, Math.min(place, end)))).join("");
    const pieces = marks.filter(([from, to]) => to > start && from < end)
      .flatMap(([from, to]) => [upTo(from), make("mark", {}, upTo(to))]);
    body.replaceChildren(start ? "…" : "", ...pieces, upTo(end), end < letters.length ? "…" : "");
  };
  const atSpace = (place) => place + Math.max(letters.slice(place, place + 20).indexOf(" "), 0);
  const lead = (marks[0]?.[0] ?? 0) - EXCERPT / 2.5;
  const start = lead > 20 && letters.length > 1.3 * EXCERPT ? atSpace(lead) : 0;
  const end = letters.length - start > 1.3 * EXCERPT ? atSpace(start + EXCERPT) : letters.length;
  show(start, end);
  const more = make("button", { type: "button", className: "more", hidden: end - start === letters.length }, "Read more");
  more.onclick = () => {
    show(0, letters.length);
    more.hidden = true;
  };
  return make("blockquote", {}, body, make("cite", {}, make("bdi", {}, source.replace(/^(?=\d+$)/, "Document "))), " ", more);
}

function startDialog() {
  dialog.onclose = () => !dialog.open && state.opened && change({ opened: null });
  dialog.onclick = (event) => event.target.matches("dialog, .close") && change({ opened: null });
  view(() => state.opened, () => {
    const [title, ...contents] = details[state.opened?.[0]]?.(state.opened[1]) ?? [];
    if (!title) return dialog.close();
    dialog.querySelector("h2").replaceChildren(title);
    dialog.querySelector(".contents").replaceChildren(...contents);
    linkLabels(dialog);
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
  });
}

// A finger can't hover, so a tap shows what the pointer would.
function startTips() {
  const tip = document.querySelector("#tip");
  addEventListener("click", ({ target }) => {
    const text = target.closest("[title]")?.title ?? target.closest(".network g")?.querySelector("title").textContent;
    tip.textContent = (!target.closest("[role=button]") && text) || "";
  });
}
