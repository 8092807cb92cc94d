/* What the user has chosen. It is all in the address's fragment, so that Back undoes a step and a
 * reload keeps everything. */
import { find } from "./dom.js";

/** @typedef {{function: string, label?: string, module: ?string, total: number, self?: number,
 *             role?: string, expandable?: boolean, children?: Row[]}} Row */
/** @typedef {{metric: string, unit: string, total: number, rows: Row[], count: number, notes: string[]}} Table */
/** @typedef {Record<string, string | number | boolean>} Options */
/** @typedef {{process: string, pid: number, thread: ?string, tid: number, total: number}} Thread */

/** "trace", "folder", "recording" or "report" */
export const pageKind = find("meta[name=kind]").getAttribute("content");

/** What is known of the trace, whatever the filter. */
export const trace = {
  update: 0, /* of a recording, which all requests are then about */
  duration: 0,
  /** @type {string[]} */ notes: [],
  /** @type {Thread[]} */ threads: [],
};

/** @type {(() => void)[]} */
const listeners = [];
let choices = new URLSearchParams(location.hash.slice(1));

/** @param {string} key */
export const getChoice = (key) => choices.get(key) ?? "";

export const listChoices = () => [...choices];

/** @param {() => void} listener */
export const onChoice = (listener) => listeners.push(listener);

/** An empty value is no choice. Back passes over a change that is no step, and nobody hears of
 * one that is shown already.
 * @param {Record<string, string>} changes */
export function choose(changes, { isStep = true, isShown = false } = {}) {
  const before = String(choices);
  for (const [key, value] of Object.entries(changes)) {
    if (value) choices.set(key, value);
    else choices.delete(key);
  }
  if (String(choices) === before) return;
  history[isStep ? "pushState" : "replaceState"](null, "", `#${choices}`);
  if (!isShown) listeners.forEach((listener) => listener());
}

window.onpopstate = () => {
  choices = new URLSearchParams(location.hash.slice(1));
  listeners.forEach((listener) => listener());
};
