// Choosing a class: by its digit, by a click, or by typing part of its name.

import { byId, element, focusRow, percent, redraw } from "./dom.js";

const DIGITS = [..."1234567890"];
const MOST_SHOWN = 200;

const alphabet = new Intl.Collator("en", { numeric: true });
const folded = (label) =>
  String(label)
    .toLowerCase()
    .replace(/[\s_]+/g, " ")
    .trim();

export class Picker {
  #input = byId("class-filter");
  #classes = [];
  #digits;
  #store;
  #guess = null;
  #options = [];
  #marked = -1;
  #choose;

  /** `choose` is called with a label, and whether it is a new class. */
  constructor(uid, choose) {
    this.#choose = choose;
    this.#store = `digits ${uid}`;
    this.#digits = new Map(JSON.parse(localStorage.getItem(this.#store)));
    this.#input.addEventListener("input", () => this.#filter());
  }

  get typed() {
    return this.#input.value.trim();
  }

  get #hasDigits() {
    return this.#classes.length <= DIGITS.length;
  }

  /** A class keeps its digit and place whatever others add, lest a habit give a wrong label. */
  setClasses(labels) {
    if (JSON.stringify(labels) === JSON.stringify(this.#classes)) return;
    this.#classes = labels;
    const isDigit = (label) => DIGITS.includes(String(label));
    for (const label of [...labels.filter(isDigit), ...labels]) {
      if (this.#digitOf(label)) continue;
      const isFree = (digit) => !labels.some((other) => this.#digitOf(other) === digit);
      const digit = [...DIGITS.filter((own) => own === String(label)), ...DIGITS].find(isFree);
      if (digit) this.#digits.set(digit, String(label));
    }
    localStorage.setItem(this.#store, JSON.stringify([...this.#digits]));
    this.#filter(this.#options[this.#marked]?.label);
  }

  /** Start on a new row. `guess` has a label and a confidence, or is null. */
  reset(guess) {
    this.#guess = guess;
    this.clear();
    if (this.#hasDigits && this.#classes.length && document.activeElement === this.#input)
      focusRow();
  }

  clear() {
    this.#input.value = "";
    this.#filter();
  }

  /** Whether the key meant something here. */
  press({ key, target }) {
    const isTyping = target === this.#input;
    const byDigit = this.#classes.find((label) => this.#digitOf(label) === key);
    if (!isTyping && this.#hasDigits && byDigit !== undefined) {
      this.#choose(byDigit, false);
    } else if (key === "Enter" && !target.closest("button, a")) {
      this.#take(this.#options[this.#marked]);
    } else if (isTyping && (key === "ArrowDown" || key === "ArrowUp")) {
      const last = this.#options.length - 1;
      this.#mark(Math.min(Math.max(this.#marked + (key === "ArrowDown" ? 1 : -1), 0), last));
    } else {
      if (/^\S$/u.test(key)) this.#input.focus(); // and the letter lands there
      return false;
    }
    return true;
  }

  #digitOf(label) {
    return DIGITS.find((digit) => this.#digits.get(digit) === String(label));
  }

  #take(option) {
    if (option) this.#choose(option.label, option.isNew);
  }

  #matches() {
    const wanted = folded(this.typed);
    const place = (label) => {
      const name = folded(label);
      if (wanted) return name === wanted ? 0 : name.startsWith(wanted) ? 1 : 2;
      if (this.#hasDigits) return DIGITS.indexOf(this.#digitOf(label));
      return label === this.#guess?.label ? 0 : 1;
    };
    const options = this.#classes
      .filter((label) => wanted.split(" ").every((word) => folded(label).includes(word)))
      .sort((one, other) => place(one) - place(other) || alphabet.compare(one, other))
      .slice(0, MOST_SHOWN)
      .map((label) => ({ label, isNew: false }));
    const isNew = wanted && !this.#classes.some((label) => folded(label) === wanted);
    return isNew ? [...options, { label: this.typed, isNew }] : options;
  }

  #filter(marked = this.typed ? undefined : this.#guess?.label) {
    const options = (this.#options = this.#matches());
    this.#input.placeholder = this.#classes.length
      ? "Type to find a class, or to add one"
      : "Type the name of the first class";
    const list = byId("choices");
    list.classList.toggle("many", !this.#hasDigits);
    redraw(list, [options, this.#guess, this.typed], () => options.map(this.#option, this));
    const index = options.findIndex(({ label }) => label === marked);
    this.#mark(this.typed ? Math.max(index, 0) : index);
  }

  #option(option, index) {
    const digit = this.#hasDigits && !this.typed && this.#digitOf(option.label);
    const isGuess = option.label === this.#guess?.label;
    const confidence = this.#guess?.confidence ? ` ${percent(this.#guess.confidence)}` : "";
    return element(
      "div",
      { role: "option", id: `choice-${index}`, click: () => this.#take(option) },
      digit ? element("kbd", { "aria-hidden": true }, digit) : false,
      option.isNew && element("small", {}, "New class"),
      element("bdi", {}, String(option.label)),
      isGuess && element("small", { class: "guess" }, `guess${confidence}`),
    );
  }

  #mark(index) {
    this.#marked = index;
    const list = byId("choices");
    [...list.children].forEach((node, at) => node.setAttribute("aria-selected", at === index));
    const node = list.children[index];
    list.scrollTop = node ? node.offsetTop - list.clientHeight / 2 : 0;
    if (node) this.#input.setAttribute("aria-activedescendant", node.id);
    else this.#input.removeAttribute("aria-activedescendant");
  }
}
