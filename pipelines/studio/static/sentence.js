// A sentence whose words can be selected, by mouse or by keyboard.

import { make } from "/static/common.js";

const hues = new Map();

export function coloured(element, type) {
  if (!hues.has(type)) hues.set(type, (200 + 137 * hues.size) % 360);
  element.style.setProperty("--hue", hues.get(type));
  return element;
}

export const badge = (type) => coloured(make("b", { className: "badge" }, type), type);

// `sentence.spans` are [start, end, type, why]. The selection runs from `anchor` to `cursor`.
export class SentenceView {
  anchor = null;
  cursor = null;
  #isDragging = false;

  constructor(sentence, onSelect = () => {}) {
    Object.assign(this, { sentence, onSelect, text: make("p", {}) });
    this.element = make("div", { className: "sentence", tabIndex: 0 }, this.text);
    this.element.view = this;
    this.draw();
  }

  get selection() {
    return this.anchor === null ? null : [Math.min(this.anchor, this.cursor), Math.max(this.anchor, this.cursor) + 1];
  }

  get selectedSpan() {
    const [start, end] = this.selection ?? [];
    return this.sentence.spans.find((span) => span[0] === start && span[1] === end);
  }

  get selectedText() {
    const [start, end] = this.selection;
    const { tokens, gaps } = this.sentence;
    return tokens.slice(start, end).map((token, n) => token + gaps[start + n]).join("").trim();
  }

  select(anchor, cursor = anchor) {
    Object.assign(this, { anchor, cursor });
    const [start, end] = this.selection ?? [0, 0];
    this.words.forEach((word, index) => word.classList.toggle("selected", start <= index && index < end));
    this.onSelect(this);
  }

  // Give the selected words a type, or none, in place of whatever overlaps them.
  label(type) {
    if (!this.selection) return;
    const [start, end] = this.selection;
    const others = this.sentence.spans.filter((span) => span[1] <= start || end <= span[0]);
    this.sentence.spans = [...others, ...(type ? [[start, end, type]] : [])].sort((a, b) => a[0] - b[0]);
    this.draw();
    this.select(this.anchor, this.cursor);
  }

  actionFor({ key, shiftKey }) {
    const { tokens, spans } = this.sentence;
    const step = (by) => () => {
      const to = this.cursor === null ? 0 : Math.max(0, Math.min(tokens.length - 1, this.cursor + by));
      this.select(shiftKey && this.anchor !== null ? this.anchor : to, to);
    };
    const jump = (find) => () => {
      const span = find(this.selection?.[0] ?? -1);
      if (span) this.select(span[0], span[1] - 1);
    };
    return {
      ArrowLeft: step(-1),
      ArrowRight: step(1),
      ArrowDown: jump((at) => spans.find((span) => span[0] > at) ?? spans[0]),
      ArrowUp: jump((at) => spans.findLast((span) => span[0] < at) ?? spans.at(-1)),
      Escape: () => this.select(null),
    }[key];
  }

  draw() {
    const { tokens, gaps, spans } = this.sentence;
    this.words = tokens.map((token, index) => this.#word(token, index));
    this.text.replaceChildren();
    for (let index = 0; index < tokens.length;) {
      const [, end, type, why] = spans.find((span) => span[0] === index) ?? [index, index + 1];
      const words = this.words.slice(index, end).flatMap((word, n) => [word, gaps[index + n]]);
      const gap = words.pop();
      const mark = type && coloured(make("mark", { title: why ?? "" }, ...words), type);
      if (mark) mark.dataset.type = type;
      this.text.append(...(mark ? [mark] : words), gap);
      index = end;
    }
  }

  // A click inside an entity selects all of it.
  #word(token, index) {
    const onmousedown = ({ shiftKey }) => {
      const [start, end] = this.sentence.spans.find((s) => s[0] <= index && index < s[1]) ?? [index, index + 1];
      this.#isDragging = true;
      this.pressed = index;
      if (shiftKey && this.anchor !== null) this.select(this.anchor, index);
      else this.select(start, end - 1);
      addEventListener("mouseup", () => { this.#isDragging = false; }, { once: true });
    };
    const onmouseenter = () => this.#isDragging && this.select(this.pressed, index);
    return make("span", { className: "word", onmousedown, onmouseenter }, token);
  }
}
