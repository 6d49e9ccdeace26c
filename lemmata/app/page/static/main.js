// Joins the form, the server and the result. One request runs at a time, and a result is on the
// page only while the form holds what it was made from.
import { ask, RequestError } from "./api.js";
import { $, count, say } from "./dom.js";
import * as form from "./form.js";
import { Result } from "./result.js";
import { recall, remember } from "./storage.js";
import * as view from "./view.js";

const PATIENCE_MS = 8000;
// Each alternative adds about 200 bytes a word to the answer, so a book gets fewer.
const nAlternatives = (text) => (text.length < 300_000 ? 5 : 2);

let running = null; // the AbortController of the request in flight
let triedKey = "";
let last = null; // the latest result, and the form's values that gave it
let wantsResult = recall("wantsResult") ?? false; // whether to analyze without being asked again

function setWantsResult(value) {
  wantsResult = value;
  remember("wantsResult", value);
}

function stop() {
  running?.abort();
  running = null;
  if (document.activeElement === $("cancel")) $("analyze").focus();
  $("cancel").hidden = true;
}

/** Run `work` in place of whatever is running. It gets a function that calls the server. */
async function run(message, work) {
  stop();
  const { signal } = (running = new AbortController());
  triedKey = $("key").value.trim();
  say(message);
  $("cancel").hidden = false;
  const slow = "The server is taking long. You can keep waiting, or cancel.";
  const timer = setTimeout(() => signal.aborted || say(slow), PATIENCE_MS);
  try {
    await work(async (path, body) => {
      const answer = await ask(path, { body, key: triedKey, signal });
      signal.throwIfAborted();
      return answer;
    });
  } catch (error) {
    if (signal.aborted) return;
    say(error instanceof RequestError ? error.message : "The answer cannot be shown.", true);
    if (!(error instanceof RequestError)) throw error;
    if (error.status === 401) {
      $("key-field").hidden = false;
      if (document.activeElement !== $("text")) $("key").focus();
    }
  } finally {
    clearTimeout(timer);
    if (!signal.aborted) stop();
  }
}

function hideResult() {
  view.hide();
  form.showFound(null);
}

function showResult({ result, values }, takesFocus) {
  view.show(result);
  form.showFound(values.model ? null : result.model);
  setWantsResult(true);
  if (!result.words.length) return say("The text has no words.");
  const language = form.labelOf(result.model) + (values.model ? "" : ", found from the text");
  const advice = takesFocus ? "Choose a word, or use the arrow keys." : "Choose a word.";
  say(`${language}: ${count(result.words.length, "word")}. ${advice}`);
  if (takesFocus) view.focus();
}

function analyze({ takesFocus = true } = {}) {
  hideResult();
  const isEmpty = !form.values().text.trim();
  setWantsResult(!isEmpty);
  return run("Analyzing…", async (call) => {
    if (!form.hasModels()) form.setModels((await call("models")).models);
    if (isEmpty) return say("Type or paste a text first.");
    const values = form.values();
    const answer = await call("analyze", {
      text: values.text.toWellFormed(),
      model: values.model || undefined,
      engine: values.engine || undefined,
      alternatives: nAlternatives(values.text),
    });
    last = { values, result: new Result(values.text, answer, form.languageOf(answer.model)) };
    showResult(last, takesFocus);
  });
}

function connect() {
  if (wantsResult) return analyze();
  return run("Connecting…", async (call) => {
    form.setModels((await call("models")).models);
    say("");
  });
}

function formChanged({ isText }) {
  const values = Object.entries(form.values());
  if (last && values.every(([name, value]) => last.values[name] === value)) {
    stop();
    showResult(last, false);
  } else if (wantsResult && !isText) {
    analyze({ takesFocus: false });
  } else if (wantsResult) {
    stop();
    hideResult();
    setWantsResult(false);
    say("The text has changed. Analyze it again; corrections in unchanged sentences are kept.");
  }
}

$("form").onsubmit = (event) => {
  event.preventDefault();
  analyze();
};
$("form").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  if (event.target === $("key")) connect();
  else if (event.ctrlKey || event.metaKey) analyze();
  else return;
  event.preventDefault();
};
$("cancel").onclick = () => {
  stop();
  setWantsResult(false);
  say("Cancelled.");
};
$("key").onchange = () => $("key").value.trim() === triedKey || connect();
form.start(formChanged);
connect();
