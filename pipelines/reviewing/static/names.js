// Deciding names, the most valuable first.

import { TYPE_KEYS, act, button, count, history, make, part, post } from "./common.js";

const NONE = "O";
const OPEN = "?";
const decided = history("names");

let page = { rows: [], first: 0, place: 0, types: [] };
let borders = null; // [context, start, end], once the user has moved one.

const current = () => page.rows[page.place - page.first];

export const open = () => show();

async function show(where = {}) {
  const view = { search: part("search").value, type: part("filter").value, ...where };
  page = await post("/names", view, "The names were not fetched");
  borders = null;
  draw();
}

async function decide(type) {
  if (!current() || !type) return;
  const { text: name, decision } = current();
  const choice = { name, type, borders, seen: decision && [decision.term, decision.type] };
  try {
    decided.push({ name, ...(await post("/decide", choice, `The decision on “${name}” was not saved`)) });
  } catch (error) {
    await show({ name }).catch(() => {});
    throw error;
  }
  await show({ place: page.place + 1 });
}

// A decided name keeps its type.
function accept() {
  const { decision, proposed } = current() ?? {};
  return decision && !borders ? show({ place: page.place + 1 }) : decide(decision?.type ?? proposed);
}

async function undo() {
  const last = decided.pop();
  if (!last) return;
  await post("/undo", { change: last.change }, "Not undone");
  await show({ name: last.name, place: page.place });
}

function moveBorder(isStart, step) {
  if (!current()) return;
  const [number, start, end] = borders ?? bordersOf(0);
  const [from, to] = isStart ? [start + step, end] : [start, end + step];
  if (from >= 0 && from < to && to <= current().contexts[number].words.length) {
    borders = [number, from, to];
    draw();
  }
}

// A word outside the name is taken in. One inside is left out, with those on its shorter side.
function clickWord(number, index) {
  let [, start, end] = borders?.[0] === number ? borders : bordersOf(number);
  if (index < start || index >= end) [start, end] = [Math.min(start, index), Math.max(end, index + 1)];
  else if (index - start < end - 1 - index) start = index + 1;
  else if (index > start) end = index;
  borders = [number, start, end];
  draw();
}

function bordersOf(number) {
  const { start, end } = current().contexts[number];
  return [number, start, end];
}

function drawContext(context, number, isCurrent) {
  const moved = isCurrent && borders?.[0] === number;
  const [, start, end] = moved ? borders : [number, context.start, context.end];
  const words = context.words.flatMap((word, index) => {
    const className = start <= index && index < end ? "inside" : "";
    const onclick = isCurrent ? () => act(() => clickWord(number, index)) : null;
    const text = index === end - 1 ? word.trimEnd() : word;
    return [make("span", { className, onclick }, text), word.slice(text.length)];
  });
  return make("p", { className: "context" }, ...words);
}

// A type that is not known takes a second Enter, since it may be a slip.
function drawAnotherType() {
  const input = make("input", { id: "another", placeholder: "Another type", ariaLabel: "Another type" });
  const hint = make("span", { className: "note", role: "status" });
  input.setAttribute("list", "known-types");
  input.addEventListener("input", () => { hint.textContent = ""; });
  input.addEventListener("keydown", ({ key }) => {
    const type = input.value.trim();
    if (key !== "Enter" || !type) return;
    const isKnown = page.types.some((known) => known.toLowerCase() === type.toLowerCase().replace(/\s+/g, "_"));
    if (isKnown || hint.textContent) act(() => decide(type));
    else hint.textContent = "That is a new type. Press Enter again to add it.";
  });
  return [input, hint];
}

function drawChoices(row) {
  return make(
    "div",
    { className: "choices" },
    button("a", row.decision ? "Keep" : "Accept", accept, { disabled: !row.proposed && !row.decision }),
    button("x", "Reject", () => decide(NONE)),
    ...page.types.map((type, index) => button(TYPE_KEYS[index], type, () => decide(type))),
    ...drawAnotherType(),
  );
}

function drawRow(row, index) {
  const place = page.first + index;
  const isCurrent = place === page.place;
  const { decision } = row;
  const type = decision?.type ?? row.proposed ?? OPEN;
  const href = `https://www.wikidata.org/wiki/${row.qid}`;
  const title = make(
    "div",
    { className: "title" },
    make("b", {}, make("bdi", {}, row.text)),
    decision && decision.term !== row.text && make("b", {}, "→ ", make("bdi", {}, decision.term)),
    make("span", { className: "note" }, `× ${count(row.count)}`),
    make("span", { className: "type" }, type === NONE ? "no entity" : type),
    !decision && make("span", { className: "note" }, row.why),
    /^Q\d+$/.test(row.qid) && make("a", { href, target: "_blank", className: "note" }, row.qid),
  );
  return make(
    "li",
    {
      className: decision ? "decided" : "",
      ariaCurrent: isCurrent ? "true" : null,
      onclick: isCurrent ? null : ({ detail }) => detail < 2 && act(() => show({ place })),
    },
    title,
    ...row.contexts.map((context, number) => drawContext(context, number, isCurrent)),
    isCurrent && drawChoices(row),
  );
}

function draw() {
  const { rows, first, matches, settled, mentions } = page;
  const chosen = part("filter").value;
  const names = { "": "Every type", [OPEN]: "No proposal", [NONE]: "No entity" };
  const options = ["", ...page.types, OPEN, NONE].map(
    (type) => new Option(Object.hasOwn(names, type) ? names[type] : type, type, false, type === chosen),
  );
  part("filter").replaceChildren(...options);
  part("known-types").replaceChildren(...page.types.map((type) => new Option(type)));
  part("names").replaceChildren(...rows.map(drawRow));
  part("settled").textContent = `${count(settled)} of ${count(mentions)} mentions settled`;
  Object.assign(part("tally").querySelector("progress"), { max: mentions, value: settled });
  part("places").textContent = matches
    ? `${count(first + 1)}–${count(first + rows.length)} of ${count(matches)}`
    : "No name matches";
  part("previous").disabled = first === 0;
  part("next").disabled = first + rows.length >= matches;
  part("names").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

export function actionFor({ key, shiftKey }) {
  const move = (step) => () => show({ place: page.place + step });
  const actions = {
    a: accept, Enter: accept, x: () => decide(NONE), u: undo,
    j: move(1), ArrowDown: move(1), k: move(-1), ArrowUp: move(-1),
    ArrowLeft: () => moveBorder(shiftKey, -1), ArrowRight: () => moveBorder(shiftKey, 1),
    "/": () => part("search").focus(), n: () => part("another")?.focus(),
  };
  const index = key.length === 1 ? TYPE_KEYS.indexOf(key) : -1;
  return index < 0 ? actions[key] : () => decide(page.types[index]);
}

part("search").addEventListener("keydown", ({ key, target }) => key === "Enter" && target.blur());
part("search").oninput = () => act(() => show());
part("filter").onchange = () => { part("filter").blur(); act(() => show()); };
part("previous").onclick = () => act(() => show({ place: page.first - 1 }));
part("next").onclick = () => act(() => show({ place: page.first + page.rows.length }));
part("undo").onclick = () => act(undo);
