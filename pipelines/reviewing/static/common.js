// What every view shares. The user's text enters the page only as text nodes.

export const TYPE_KEYS = "1234567890qwertyiop";
export const part = (id) => document.getElementById(id);
export const count = (number) => number.toLocaleString("en");

const SLOW_MS = 700;
const PATIENCE_MS = 15_000;
const token = document.querySelector("meta[name=token]").content;
let pending = Promise.resolve();

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

// The second click of a double click would land on whatever has taken the button's place.
export function button(key, text, action, properties = {}) {
  const onclick = (event) => {
    event.stopPropagation();
    if (event.detail < 2) act(action);
  };
  return make("button", { onclick, ...properties }, key && make("kbd", {}, key), key ? ` ${text}` : text);
}

export function showError(message) {
  Object.assign(part("error"), { hidden: !message, textContent: message ?? "" });
}

// Actions run one after another, so that quick keys each act on what they were meant for.
export function act(action) {
  pending = pending.then(async () => {
    const timer = setTimeout(() => { part("waiting").hidden = false; }, SLOW_MS);
    try {
      await action();
      showError(null);
    } catch (error) {
      showError(error.message);
    }
    clearTimeout(timer);
    part("waiting").hidden = true;
  });
  return pending;
}

// `failure` opens the message of any error, and says what was not done.
export async function post(path, body, failure, patience = PATIENCE_MS) {
  const headers = { "Content-Type": "application/json", "X-Token": token };
  const signal = AbortSignal.timeout(patience);
  const response = await fetch(path, { method: "POST", headers, signal, body: JSON.stringify(body) }).catch(() => {
    const cause = signal.aborted ? "the server does not answer" : "the server has stopped. Start it, and reload";
    throw new Error(`${failure}: ${cause}.`);
  });
  if (response.status === 403) throw new Error(`${failure}: the server was restarted. Reload.`);
  const answer = await response.json().catch(() => ({ error: `the server failed with status ${response.status}` }));
  if (!response.ok) throw new Error(`${failure}: ${answer.error}`);
  return answer;
}

// `actionFor` gives what a key does, if anything. Keys that the browser or a field needs are left alone.
export function listenForKeys(actionFor) {
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (target.matches("input, select, textarea")) {
      if (key === "Escape") target.blur();
      return;
    }
    const presses = (key === "Enter" || key === " ") && target.matches("button, a, summary");
    const action = event.ctrlKey || event.metaKey || event.altKey || presses ? null : actionFor(event);
    if (action) {
      event.preventDefault();
      act(action);
    }
  });
}

// A page's own changes, newest last. They outlast a reload, and no other tab sees them.
export function history(name) {
  const read = () => JSON.parse(sessionStorage.getItem(name) ?? "[]");
  const write = (changes) => sessionStorage.setItem(name, JSON.stringify(changes.slice(-100)));
  return {
    push: (change) => write([...read(), change]),
    pop() {
      const changes = read();
      const last = changes.pop();
      write(changes);
      return last;
    },
  };
}
