// Correcting whole sentences, the most useful first.

import { TYPE_KEYS, button, count, history, make, part, post } from "/static/common.js";
import { SentenceView } from "./sentence.js";

const PATIENCE_MS = 300_000;
const saved = history("sentences");
const skipped = [];
let offer = { sentences: [], types: [], origin: "" };
let view = null;
let asOffered = "";

export const hasUnsaved = () => Boolean(view) && JSON.stringify(view.sentence.spans) !== asOffered;

// Work on a sentence survives a visit to another view.
export async function open() {
  const kept = hasUnsaved() ? [view.sentence] : [];
  offer = await post("/sentences", { skipped }, "The sentences were not fetched", PATIENCE_MS);
  offer.sentences = [...kept, ...offer.sentences.filter(({ text }) => text !== kept[0]?.text)];
  draw(kept.length > 0);
}

export function update({ corrections: [gold, heldOut] }) {
  part("corrected").textContent = `${count(gold + heldOut)} corrected, of which ${count(heldOut)} are held out to score the runs.`;
}

async function next() {
  offer.sentences.shift();
  view = null;
  if (offer.sentences.length) draw();
  else await open();
}

async function save() {
  if (!view) return;
  const { text, tokens, starts, spans } = view.sentence;
  const correction = { text, tokens, starts, spans: spans.map((span) => span.slice(0, 3)) };
  saved.push({ sentence: view.sentence, ...(await post("/sentences/correct", correction, "This sentence was not saved")) });
  await next();
}

async function skip() {
  if (!view) return;
  skipped.push(view.sentence.text);
  await next();
}

async function undo() {
  const last = saved.pop();
  if (!last) return;
  await post("/sentences/undo", { change: last.change }, "Not undone");
  offer.sentences.unshift(last.sentence);
  draw();
}

function draw(isEdited = false) {
  const [sentence] = offer.sentences;
  view = sentence ? new SentenceView(sentence) : null;
  if (!isEdited) asOffered = JSON.stringify(sentence?.spans);
  part("origin").textContent = offer.origin;
  part("editor").replaceChildren(view?.element ?? make("p", {}, "Every sentence labelled so far is corrected or skipped."));
  const label = (type) => () => { view?.label(type); view?.element.focus(); };
  part("type-buttons").replaceChildren(
    ...offer.types.map((type, n) => button(TYPE_KEYS[n], type, label(type))),
    button("x", "No entity", label(null)),
  );
  part("sentence-buttons").replaceChildren(
    button("Enter", "Save and go on", save, { className: "primary" }),
    button("s", "Skip", skip),
    button("u", "Undo the last", undo),
  );
  view?.element.focus();
}

export function actionFor(event) {
  const { key } = event;
  const type = offer.types[TYPE_KEYS.indexOf(key)];
  const clear = () => view?.label(null);
  const actions = { Enter: event.repeat ? null : save, s: skip, u: undo, x: clear, Backspace: clear, Delete: clear };
  if (type && key.length === 1) return () => view?.label(type);
  // A quick key acts on the sentence that is there when its turn comes.
  return actions[key] ?? (view?.actionFor(event) && (() => view?.actionFor(event)()));
}
