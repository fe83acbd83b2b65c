// Requests to the server, tried again until it answers.

import { byId, sentence, warn } from "./dom.js";

const RETRY_MS = 1000;

/** The server understood, and said no. */
export class Refusal extends Error {}

let jobUid = null;
let tokenPrompt = null;

/** From now on, the server refuses our requests if it is serving any other job. */
export function bindTo(uid) {
  jobUid = uid;
}

// crypto.randomUUID exists only on localhost and under HTTPS.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function sendOnce(path, body, options = {}) {
  const token = localStorage.getItem("token");
  const headers = {
    ...(body && { "Content-Type": "application/json" }),
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(jobUid && { "Oac-Job": jobUid }),
  };
  const method = body ? "POST" : "GET";
  return fetch(`api/${path}`, { method, headers, body: JSON.stringify(body), ...options });
}

/** Every request is safe to repeat, so this resolves only with the server's own reply. */
async function request(path, body, read) {
  for (let troubled = false; ; troubled = true) {
    try {
      const response = await sendOnce(path, body);
      if (response.ok) {
        const result = response.status === 204 ? null : await read(response);
        if (troubled) warn("");
        return result;
      }
      const { detail } = await response.json();
      if (response.status === 401) {
        await (tokenPrompt ??= askForToken());
        continue;
      }
      if (response.status === 412) warn("Another job is now served here. Reload to open it.");
      else if (response.status >= 500) warn(`${sentence(detail)} Trying again…`);
      else throw new Refusal(sentence(detail));
    } catch (error) {
      if (error instanceof Refusal) {
        if (troubled) warn("");
        throw error;
      }
      warn("The server is not answering. Your answers wait in this tab until it is back.");
    }
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

const asJson = (response) => response.json();

export const get = (path, query = {}) =>
  request(`${path}?${new URLSearchParams(query)}`, undefined, asJson);

export const post = (path, body) => request(path, body, asJson);

export async function download(path, name) {
  const href = URL.createObjectURL(await request(path, undefined, (response) => response.blob()));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function askForToken() {
  if (localStorage.getItem("token")) byId("token-note").textContent = "That token was refused.";
  byId("token").showModal();
  return new Promise((resume) => {
    byId("token").onclose = () => byId("token").open || (tokenPrompt && byId("token").showModal());
    byId("token-form").onsubmit = (event) => {
      event.preventDefault();
      localStorage.setItem("token", byId("token-text").value.trim());
      event.target.reset();
      tokenPrompt = null;
      byId("token").close();
      resume();
    };
  });
}
