// Finding rows by their words.

import { get } from "./api.js";
import { byId } from "./dom.js";
import { listedRow } from "./rows.js";

const MOST_FOUND = 30;
const REMARKS = { pending: "being labelled", skipped: "skipped" };

export function startSearch(settings, open) {
  const choose = (question) => {
    byId("search").close();
    open(question);
  };
  byId("open-search").onclick = () => {
    byId("search").showModal();
    byId("search-text").select();
    if (byId("search-text").value) byId("search-form").requestSubmit(); // the hits may have changed
  };
  byId("search").onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [byId("search-text"), ...byId("found").querySelectorAll("button")];
    stops[stops.indexOf(event.target) + step]?.focus();
  };
  byId("search-form").onsubmit = async (event) => {
    event.preventDefault();
    const text = byId("search-text").value;
    byId("found").replaceChildren();
    byId("search-note").textContent = "Searching…";
    try {
      const found = await get("search", { text, limit: MOST_FOUND });
      if (text !== byId("search-text").value) return;
      byId("found").replaceChildren(
        ...found.map((row) => listedRow(row, settings, choose, REMARKS[row.state])),
      );
      byId("search-note").textContent = found.length
        ? `${found.length}${found.length === MOST_FOUND ? " or more" : ""} found. Choose one to label it.`
        : "No row holds all those words.";
    } catch (error) {
      byId("search-note").textContent = error.message;
    }
  };
}
