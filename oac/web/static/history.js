// The list of past answers, newest first, a page at a time.

import { get } from "./api.js";
import { byId, redraw } from "./dom.js";
import { listedRow } from "./rows.js";

const PAGE = 8;

export class History {
  #offset = 0;
  #desk;
  #settings;
  #open;

  constructor(desk, settings, open) {
    this.#desk = desk;
    this.#settings = settings;
    this.#open = open;
    byId("everyone").onchange = () => this.#turnTo(0);
    byId("newer").onclick = () => this.#turnTo(Math.max(this.#offset - PAGE, 0));
    byId("older").onclick = () => this.#turnTo(this.#offset + PAGE);
  }

  async update() {
    const everyone = byId("everyone").checked;
    const whose = everyone ? {} : { labeller: this.#desk.labeller };
    const found = await get("history", { ...whose, offset: this.#offset, limit: PAGE + 1 });
    const line = (row) =>
      listedRow(row, this.#settings, this.#open, (everyone && row.labeller) || "");
    redraw(byId("history"), [found, everyone], () => found.slice(0, PAGE).map(line));
    byId("newer").hidden = !this.#offset;
    byId("older").hidden = found.length <= PAGE;
  }

  #turnTo(offset) {
    this.#offset = offset;
    this.update();
  }
}
