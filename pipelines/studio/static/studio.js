// The studio's views, and keeping them up with the server.

import { act, count, listenForKeys, part, post } from "/static/common.js";
import * as names from "/static/names.js";
import * as runs from "./runs.js";
import * as sentences from "./sentences.js";
import * as types from "./types.js";

const BUSY_MS = 150;
const IDLE_MS = 1_000;

async function openNames() {
  await post("/names/rank", {}, "The names were not fetched", 300_000);
  await names.open();
}

const views = { types, names: { ...names, open: openNames }, sentences, runs };
const current = () => (Object.hasOwn(views, location.hash.slice(1)) ? location.hash.slice(1) : "types");
let isOpen = false;
let timer;
let polling = Promise.resolve();

function drawStatus(state) {
  const training = state.runs.find((run) => run.state === "training");
  const asked = state.questions ? ` · ${count(state.questions)} questions to the models` : "";
  const status = training ? `Training run ${training.number}` : state.activity && state.activity + asked;
  part("activity").hidden = !status;
  part("activity").lastElementChild.textContent = status;
  part("activity").dataset.current = state.is_current;
  Object.assign(part("fault"), { hidden: !state.fault, textContent: state.fault });
}

async function fetchState() {
  clearTimeout(timer);
  let pause = IDLE_MS;
  try {
    const state = await post("/state", {}, "Nothing can be saved");
    drawStatus(state);
    await views[current()].update?.(state);
    if (!isOpen && state.draft) {
      isOpen = true;
      if (views[current()].open) act(views[current()].open);
    }
    pause = state.activity && !state.is_current ? BUSY_MS : IDLE_MS / 2;
  } catch (error) {
    Object.assign(part("fault"), { hidden: false, textContent: error.message });
  }
  timer = setTimeout(poll, pause);
}

// One at a time, so that an older answer is never drawn over a newer.
const poll = () => (polling = polling.then(fetchState));

function showView() {
  for (const name of Object.keys(views)) {
    part(`${name}-view`).hidden = name !== current();
    document.querySelector(`nav a[href="#${name}"]`).ariaCurrent = name === current() ? "page" : null;
  }
  document.activeElement.blur();
  isOpen = false;
  poll();
}

types.onChange(poll);
listenForKeys((event) => views[current()].actionFor?.(event));
addEventListener("hashchange", showView);
addEventListener("beforeunload", (event) => (types.hasUnsaved() || sentences.hasUnsaved()) && event.preventDefault());
showView();
