// The user's text enters the page only as text nodes.

const NONE = "O";
const OPEN = "?";
const TYPE_KEYS = "1234567890qwertyiop";
const token = document.querySelector("meta[name=token]").content;
const part = (id) => document.getElementById(id);

let page = { rows: [], first: 0, place: 0, types: [] };
let borders = null; // [context, start, end], once the user has moved one.
let pending = Promise.resolve();

const current = () => page.rows[page.place - page.first];
const count = (number) => number.toLocaleString("en");

// Actions run one after another, so that quick keys each act on the row that they were meant for.
function act(action) {
  pending = pending.then(action).then(
    () => { part("error").hidden = true; },
    (error) => Object.assign(part("error"), { hidden: false, textContent: error.message }),
  );
}

async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json", "X-Token": token };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) })
    .catch(() => { throw new Error("Not saved: the server has stopped. Start it, and reload."); });
  if (response.status === 403) throw new Error("Not saved: the server was restarted. Reload.");
  const answer = await response.json();
  if (!response.ok) throw new Error(`Not saved: ${answer.error}`);
  return answer;
}

async function show(where = {}) {
  page = await post("/names", { search: part("search").value, type: part("filter").value, ...where });
  borders = null;
  draw();
}

async function decide(type) {
  if (!current() || !type) return;
  await post("/decide", { rank: current().rank, type, borders });
  await show({ place: page.place + 1 });
}

async function undo() {
  const { rank } = await post("/undo");
  await show({ rank, place: page.place });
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

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

function button(key, text, type) {
  const onclick = () => act(() => decide(type));
  return make("button", { onclick, disabled: !type }, key && make("kbd", {}, key), ` ${text}`);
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

function drawChoices(row) {
  const another = make("input", { placeholder: "Another type", ariaLabel: "Another type" });
  another.onkeydown = (event) => event.key === "Enter" && act(() => decide(another.value));
  return make(
    "div",
    { className: "choices" },
    button("a", "Accept", row.proposed),
    button("x", "Reject", NONE),
    ...page.types.map((type, index) => button(TYPE_KEYS[index], type, type)),
    another,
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
      onclick: isCurrent ? null : () => act(() => show({ place })),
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
  part("names").replaceChildren(...rows.map(drawRow));
  part("settled").textContent = `${count(settled)} of ${count(mentions)} mentions settled`;
  Object.assign(document.querySelector("progress"), { max: mentions, value: settled });
  part("places").textContent = matches
    ? `${count(first + 1)}–${count(first + rows.length)} of ${count(matches)}`
    : "No name matches";
  part("previous").disabled = first === 0;
  part("next").disabled = first + rows.length >= matches;
  document.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function actionFor({ key, shiftKey }) {
  const accept = () => decide(current()?.proposed);
  const move = (step) => () => show({ place: page.place + step });
  const actions = {
    a: accept, Enter: accept, x: () => decide(NONE), u: undo,
    j: move(1), ArrowDown: move(1), k: move(-1), ArrowUp: move(-1),
    ArrowLeft: () => moveBorder(shiftKey, -1), ArrowRight: () => moveBorder(shiftKey, 1),
    "/": () => part("search").focus(),
  };
  const index = key.length === 1 ? TYPE_KEYS.indexOf(key) : -1;
  return index < 0 ? actions[key] : () => decide(page.types[index]);
}

document.onkeydown = (event) => {
  const { target, key } = event;
  if (target.matches("input, select")) {
    if (key === "Escape" || key === "Enter") { event.preventDefault(); target.blur(); }
    return;
  }
  const isBrowsers = event.ctrlKey || event.metaKey || event.altKey || (key === "Enter" && target.matches("button, a"));
  const action = isBrowsers ? null : actionFor(event);
  if (action) { event.preventDefault(); act(action); }
};
part("search").oninput = () => act(() => show());
part("filter").onchange = () => { part("filter").blur(); act(() => show()); };
part("previous").onclick = () => act(() => show({ place: page.first - 1 }));
part("next").onclick = () => act(() => show({ place: page.first + page.rows.length }));
part("undo").onclick = () => act(undo);
act(() => show());
