// Starting the page, switching between its views, and keeping them up to date.

import { bindTo, get, newKey } from "./api.js";
import { Desk } from "./desk.js";
import { byId, count, focusRow } from "./dom.js";
import { History } from "./history.js";
import { Labelling } from "./labelling.js";
import { startDownloads, updateProgress } from "./progress.js";
import { startSearch } from "./search.js";

const POLL_MS = 3000;

const job = await get("job");
bindTo(job.settings.uid);
document.title = `${job.name} · oac`;
byId("job-name").textContent = job.name;

const desk = new Desk(
  job.settings.uid,
  localStorage.getItem("name") ?? `guest-${newKey().slice(-6)}`,
);
const labelling = new Labelling(desk, job);
const answers = new History(desk, job.settings, open);
let isRefreshing = false;
let isOutdated = false;

function open(question) {
  location.hash = "#label";
  showView(); // hashchange comes later, and a hidden view takes neither focus nor keys
  desk.open(question);
  focusRow();
  scrollTo(0, 0);
}

/** One round of requests at a time, however fast the answers come. */
async function refresh() {
  isOutdated = true;
  if (isRefreshing) return;
  isRefreshing = true;
  try {
    while (isOutdated) {
      isOutdated = false;
      const [about, status] = await Promise.all([get("job"), get("status")]);
      byId("tally").textContent = `${count(status.spent)} of ${count(status.budget)} labelled`;
      Object.assign(byId("meter"), { max: status.budget || 1, value: status.spent });
      await labelling.update(about, status);
      await (byId("label-view").hidden
        ? updateProgress(job.settings, status, open)
        : answers.update());
    }
  } finally {
    isRefreshing = false;
  }
}

function showView() {
  const chosen = location.hash === "#progress" ? "progress" : "label";
  for (const view of ["label", "progress"]) {
    byId(`${view}-view`).hidden = view !== chosen;
    byId(`to-${view}`).ariaCurrent = view === chosen ? "page" : null;
  }
  refresh();
}

function showName() {
  localStorage.setItem("name", desk.labeller);
  byId("open-name").textContent = byId("name-text").value = desk.labeller;
  byId("open-name").hidden = false;
}

byId("open-name").onclick = () => {
  byId("name").showModal();
  byId("name-text").select();
};
byId("name-form").onsubmit = (event) => {
  event.preventDefault();
  desk.rename(byId("name-text").value.trim());
  showName();
  byId("name").close();
  focusRow();
  refresh();
};
byId("open-keys").onclick = () => byId("keys").showModal();
for (const button of document.querySelectorAll("[data-closes]")) {
  button.onclick = () => button.closest("dialog").close();
}
// After a mouse click, Enter should take the marked class, not press the same control again.
addEventListener(
  "click",
  ({ detail, target }) => detail && target.closest(".tools button, nav a")?.blur(),
);

desk.addEventListener("saved", refresh);
addEventListener("hashchange", showView);
addEventListener("pagehide", () => desk.leave());
addEventListener("beforeunload", (event) => desk.hasUnsaved && event.preventDefault());
setInterval(() => document.hidden || refresh(), POLL_MS);

startSearch(job.settings, open);
startDownloads(job.name);
showName();
await desk.resume();
showView();
