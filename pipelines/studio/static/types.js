// Writing types, and seeing what they find.

import { TYPE_KEYS, act, button, count, make, part, post } from "/static/common.js";
import { SentenceView, badge } from "./sentence.js";

const PAUSE_MS = 400;
const PATIENCE_MS = 600_000;
const cards = new Map();
let kinds = [];
let selected = null;
let shownDraft = null;
let changed = () => {};

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const asText = (key, value) => (Array.isArray(value) ? value.join(key === "kind" ? ", " : "\n") : value);

export function onChange(listener) {
  changed = listener;
}

export const hasUnsaved = () => [...cards.values()].some((card) => card.fields.some((field) => field.isDirty));

async function change(path, body, failure) {
  drawCards(await post(path, body, failure));
  await changed();
}

// A field saves itself after a pause. While it is dirty, nothing replaces what was typed.
class Field {
  isDirty = false;

  constructor(type, key, input, parse) {
    Object.assign(this, { type, key, input, parse });
    const save = () => { clearTimeout(this.timer); act(() => this.save()); };
    input.addEventListener("input", () => {
      this.isDirty = true;
      clearTimeout(this.timer);
      this.timer = setTimeout(save, PAUSE_MS);
    });
    input.addEventListener("change", save);
  }

  show(value) {
    this.latest = value;
    if (this.isDirty) return;
    this.saved = value;
    const text = asText(this.key, value);
    if (this.key === "kind" && ![...this.input.options].some((o) => o.value === text)) this.input.add(new Option(text));
    if (asText(this.key, this.parse(this.input.value)) !== text) this.input.value = text;
  }

  async save() {
    if (!this.isDirty) return;
    const { type, key, input } = this;
    const typed = input.value;
    const edit = { type, key, before: this.saved, after: this.parse(typed) };
    try {
      const types = await post("/types/edit", edit, `The ${key} of ${type} was not saved`);
      Object.assign(this, { saved: edit.after, isDirty: input.value !== typed });
      drawCards(types);
    } catch (error) {
      await changed();
      this.saved = this.latest; // The user has now been told of the other edit.
      throw error;
    } finally {
      input.classList.toggle("unsaved", this.isDirty && input.value === typed);
    }
    await changed();
  }
}

function makeCard(type) {
  const kind = make("select", {}, new Option("Chosen by the name and description", ""), ...kinds.map((k) => new Option(k)));
  const fields = [
    new Field(type, "description", make("textarea", { rows: 1 }), (text) => text.trim()),
    new Field(type, "examples", make("textarea", { rows: 1 }), lines),
    new Field(type, "kind", kind, (text) => (text.includes(",") ? text.split(", ") : text)),
    new Field(type, "patterns", make("textarea", { rows: 1, spellcheck: false }), lines),
    new Field(type, "block", make("textarea", { rows: 1 }), lines),
  ];
  const titles = ["Description", "Examples, one a line", "Kind", "Patterns, one regular expression a line", "Blocked, one a line"];
  const labels = fields.map(({ input, key }, n) => {
    input.ariaLabel = `${key} of ${type}`;
    return make("label", {}, titles[n], input);
  });
  const remove = async () => confirm(`Remove ${type}?`) && change("/types/remove", { type }, `${type} was not removed`);
  const card = {
    fields,
    tally: make("span", { className: "note" }),
    chips: make("div", { className: "chips" }),
    detail: make("p", { className: "choices" }),
  };
  card.element = make(
    "div",
    { className: "card", role: "group", ariaLabel: type },
    make("div", { className: "title" }, badge(type), card.tally, button("", "Remove", remove)),
    ...labels.slice(0, 2),
    make("details", {}, make("summary", {}, "Kind, patterns and blocks"), ...labels.slice(2)),
    card.chips,
    card.detail,
  );
  return card;
}

function drawCards(types) {
  for (const [type, card] of cards) {
    if (!Object.hasOwn(types, type)) { card.element.remove(); cards.delete(type); }
  }
  for (const [type, keys] of Object.entries(types)) {
    if (!cards.has(type)) part("cards").append(cards.set(type, makeCard(type)).get(type).element);
    cards.get(type).fields.forEach((field) => field.show(keys[field.key]));
  }
}

const list = (type, key, text) => () => {
  selected?.select(null);
  return change("/types/list", { type, key, text }, `“${text}” was not saved`);
};

function drawSummary(type, card, summary) {
  const found = [...summary.kinds.map((kind) => `kind ${kind}`), ...summary.patterns].slice(0, 3);
  card.tally.textContent = [`${count(summary.count)} found`, ...found].join(" · ");
  const chip = ([text, times, why]) => button("", `${text} ${times}`, () => {
    const block = async () => { await list(type, "block", text)(); card.detail.replaceChildren(); };
    card.detail.replaceChildren(make("span", { className: "note" }, `${text}: ${why}`), button("", "Block", block));
  }, { title: why });
  card.chips.replaceChildren(...summary.commonest.map(chip));
}

function drawChoices(view) {
  if (selected && selected !== view) selected.select(null);
  view.element.replaceChildren(view.text);
  selected = view.selection ? view : null;
  if (!selected) return;
  const text = view.selectedText;
  const [, , type, why] = view.selectedSpan ?? [];
  const examples = [...cards.keys()].map((name, n) => button(TYPE_KEYS[n], name, list(name, "examples", text)));
  const block = type && [make("span", { className: "note" }, why), button("x", "Block", list(type, "block", text))];
  view.element.append(
    make("p", { className: "choices" }, ...(block || []), make("span", { className: "note" }, "Make it an example of"), ...examples),
  );
}

const views = (sentences) => sentences.map((sentence) => new SentenceView(sentence, drawChoices).element);

let isTrying = false;
async function tryTyped() {
  if (isTrying) return;
  isTrying = true;
  const text = part("typed").value;
  part("tried").ariaBusy = "true";
  if (text.trim() && !part("tried").querySelector("progress")) part("tried").append(make("progress", {}));
  const found = await (text.trim() ? post("/typed", { text }, "Not tried", PATIENCE_MS).then(views) : Promise.resolve([]))
    .catch((error) => [make("p", { className: "note" }, error.message)]);
  part("tried").replaceChildren(...found);
  part("tried").ariaBusy = null;
  isTrying = false;
  if (text !== part("typed").value) tryTyped();
}

export async function update(state) {
  kinds = state.kinds;
  if (state.types) drawCards(state.types);
  part("label-command").textContent = state.command;
  // New labels wait while words are selected, or they would take the selection away.
  if (!state.draft || state.draft === shownDraft || selected?.element.isConnected) return;
  const preview = await post("/preview", {}, "The labels were not fetched");
  const isEdited = shownDraft?.split(" ")[0] !== state.draft.split(" ")[0];
  shownDraft = state.draft;
  for (const [type, card] of cards) if (preview.types[type]) drawSummary(type, card, preview.types[type]);
  const scope = `Counts are from ${count(preview.size)} sentences drawn from your text${preview.has_guesses ? "" : ", as yet without the models"}.`;
  part("preview-note").textContent = `${scope} Select words to block them, or to make them an example.`;
  part("preview").replaceChildren(...views(preview.sentences));
  if (isEdited) tryTyped();
}

export function actionFor(event) {
  const view = event.target.closest(".sentence")?.view;
  const type = [...cards.keys()][TYPE_KEYS.indexOf(event.key)];
  if (view?.selection && type) return list(type, "examples", view.selectedText);
  if (view?.selectedSpan && event.key === "x") return list(view.selectedSpan[2], "block", view.selectedText);
  return view?.actionFor(event);
}

async function addType() {
  const type = part("new-type").value.trim();
  if (!type) return;
  await change("/types/add", { type }, `${type} was not added`);
  part("new-type").value = "";
  [...cards.values()].at(-1).fields[0].input.focus();
}

let typing;
part("typed").addEventListener("input", () => { clearTimeout(typing); typing = setTimeout(tryTyped, PAUSE_MS / 4); });
part("add-type").onclick = () => act(addType);
part("new-type").addEventListener("keydown", ({ key }) => key === "Enter" && act(addType));
