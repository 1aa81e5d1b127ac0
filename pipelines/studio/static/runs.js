// Training, and what changed between two runs.

import { act, button, count, make, part, post, showError } from "/static/common.js";
import { badge } from "./sentence.js";

const PATIENCE_MS = 600_000;
const CHANGES_SHOWN = 15;
let runs = [];
let drawn = "";
let scored = "";

const percent = (share) => (100 * share).toFixed(1);
const withMargin = ({ f1, margin }) => `${percent(f1)} ± ${percent(margin)}`;
const quoted = (path) => (/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);
const start = (how) => () => post("/runs/start", how, "Training did not start");
const stop = () => post("/runs/stop", {}, "Training was not stopped");

function drawRun(run, isTraining) {
  const { number, state, continues, score, progress } = run;
  const origin = continues ? `continues run ${continues}` : "from the labels";
  const bar = state === "training" && make("progress", progress ? { value: progress[0], max: progress[1] } : {});
  const command = make("details", { id: `command-${number}` }, make("summary", {}, "The command"), make("pre", {}, run.command));
  command.open = part(command.id)?.open;
  return make(
    "div",
    { className: "card" },
    make(
      "div",
      { className: "title" },
      make("b", {}, `Run ${number}`),
      make("span", { className: "note" }, `${state} · ${run.started} · ${origin} · ${count(run.corrections)} corrections`),
      score && make("b", {}, `F1 ${withMargin(score)}`),
      score && make("span", { className: "note" }, `on ${count(score.sentences)} held out`),
      state === "stopped" && button("", "Resume", start({ resume: number }), { disabled: isTraining }),
    ),
    bar,
    run.said && make("p", { className: "note" }, progress ? `Step ${progress[0]} of about ${progress[1]}` : run.said),
    command,
  );
}

function drawButtons(isTraining, continuable) {
  const title = continuable ? `Continue from run ${continuable}` : "Train";
  const buttons = isTraining
    ? [button("", "Stop", stop)]
    : [button("", title, start({}), { className: "primary" }), continuable && button("", "Train afresh", start({ afresh: true }))];
  const texts = (some) => some.map((one) => one.textContent).join();
  if (texts(buttons.filter(Boolean)) !== texts([...part("train-buttons").children])) {
    part("train-buttons").replaceChildren(...buttons.filter(Boolean));
  }
}

function drawFinished(finished) {
  part("comparing").hidden = finished.length < 2;
  part("using").hidden = !finished.length;
  if (part("first-run").length === finished.length) return;
  for (const [id, chosen] of [["first-run", finished.at(-2)], ["second-run", finished.at(-1)]]) {
    part(id).replaceChildren(...finished.map((run) => new Option(run.number, run.number, false, run === chosen)));
  }
  const [model, fast] = ["model", "fast"].map((name) => quoted(finished.at(-1).model.replace(/model$/, name)));
  part("using").querySelector("pre").textContent = [
    `bondner predict ${model} --text "A sentence of yours."`,
    `bondner export ${model} --onnx ${fast}`,
    `bondner serve ${fast}`,
  ].join("\n");
}

export function update(state) {
  runs = state.runs;
  const isTraining = runs.some((run) => run.state === "training");
  const finished = runs.filter((run) => run.state === "finished");
  drawButtons(isTraining, state.continuable);
  if (JSON.stringify(runs) !== drawn) {
    drawn = JSON.stringify(runs);
    part("runs").replaceChildren(...runs.toReversed().map((run) => drawRun(run, isTraining)));
    drawFinished(finished);
  }
  if (`${finished.length} ${state.corrections[1]}` !== scored) {
    scored = `${finished.length} ${state.corrections[1]}`;
    post("/runs/score", {}, "The runs were not scored", PATIENCE_MS).catch((error) => showError(error.message));
  }
}

function drawChanges(title, changes) {
  const total = changes.reduce((sum, [, , times]) => sum + times, 0);
  const rows = changes.slice(0, CHANGES_SHOWN).map(([text, type, times]) =>
    make("p", {}, make("bdi", {}, text), " ", badge(type), times > 1 && ` × ${times}`));
  return make("div", {}, make("h2", {}, `${title}: ${count(total)}`), ...rows);
}

async function compare() {
  const [first, second] = ["first-run", "second-run"].map((id) => Number(part(id).value));
  part("comparison").replaceChildren(make("progress", {}));
  const found = await post("/runs/compare", { first, second }, "Not compared", PATIENCE_MS)
    .finally(() => part("comparison").replaceChildren());
  const { change } = found;
  const verdict = change && (Math.abs(change.f1) > change.margin ? "more than chance would give" : "which may be chance");
  const scores = change
    ? `F1 went from ${withMargin(found.first)} to ${withMargin(found.second)} on ${count(change.sentences)} held-out corrections: `
      + `a change of ${change.f1 > 0 ? "+" : ""}${withMargin(change)}, ${verdict}.`
    : "For F1, correct five sentences or more.";
  const folders = [first, second].map((n) => quoted(runs.find((run) => run.number === n).model.replace(/.model$/, "")));
  part("comparison").replaceChildren(
    make("p", { className: "choices" }, scores),
    make("p", { className: "note" }, `The entities are those of ${count(found.sentences)} sentences.`),
    make("div", { className: "columns" }, drawChanges("Gained", found.gained), drawChanges("Lost", found.lost)),
    make("pre", {}, `bondner compare ${folders.join(" ")}`),
  );
}

part("compare").onclick = ({ detail }) => detail < 2 && compare().catch((error) => act(() => { throw error; }));
