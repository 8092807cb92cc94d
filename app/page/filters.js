/* The boxes of the filter, and the options that they make. */
import { _, fill, find, findAll, findInput, make } from "./dom.js";
import { request } from "./requests.js";
import { choose, getChoice, onChoice, pageKind, trace } from "./state.js";

/** @import {Options, Thread} from "./state.js" */

/** The key, title and example of each, in the order in which the steps apply, which is PerfView's.
 * @type {[string, string, ?string][]} */
const FILTERS = [
  ["process", _("Process"), _("name or id")],
  ["thread", _("Thread"), _("name or id")],
  ["from", _("From"), "1.5s"],
  ["to", _("To"), "2s"],
  ["group", _("Group"), "{%}!->$1"],
  ["exclude", _("Exclude"), "idle;sleep"],
  ["fold", _("Fold"), "libc!"],
  ["collapse", _("Collapse"), "malloc"],
  ["collapse-recursion", _("Collapse Recursion"), null],
  ["merge-templates", _("Merge Templates"), null],
  ["include", _("Include"), "parse|load"],
  ["self", _("Running In"), "memcpy"],
  ["focus", _("Focus"), "render"],
  ["focus-path", _("Focus on Path"), "main;render"],
  ["fold-under", _("Fold Under"), "1%"],
  ["baseline-from", _("Baseline From"), "0s"],
  ["baseline-to", _("Baseline To"), "1s"],
];

/** The options that take a number in place of a name. @type {Record<string, "pid" | "tid">} */
const ID_KEYS = { process: "pid", thread: "tid" };

/** @returns {Options} */
export function getFilter() {
  const keys = ["metric", "baseline", ...FILTERS.map(([key]) => key)].filter(getChoice);
  return Object.fromEntries(keys.map((key) => {
    const isId = key in ID_KEYS && /^\d+$/.test(getChoice(key)) &&
      !trace.threads.some((each) => each[/** @type {keyof Thread} */ (key)] === getChoice(key));
    return [isId ? ID_KEYS[key] : key, getChoice(key)];
  }));
}

/** It changes whenever the samples that are asked about do. */
export const getFilterKey = () => JSON.stringify([getChoice("trace"), getFilter()]);

/** A view's table under the filter.
 * @param {string} view @param {Options} options @param {AbortSignal} [signal] */
export const ask = (view, options, signal) => request(view, { ...getFilter(), ...options }, signal);

/** The server's messages name flags, where the page has boxes. @param {string} message */
export function nameBoxes(message) {
  const titles = new Map([...FILTERS.map(([key, title]) => /** @type {const} */ ([key, title])),
    ["pid", _("Process")], ["tid", _("Thread")], ["metric", _("Metric")]]);
  return message.replace(/(?<![\w-])--([a-z-]+)/g,
    (flag, key) => (titles.has(key) ? fill(_("“%s”"), titles.get(key)) : flag));
}

export const countFilters = () => FILTERS.filter(([key]) => getChoice(key)).length;

/** A zoom is a place in one tree, so it ends with the filter. @param {Record<string, string>} changes */
export const changeFilter = (changes) => choose({ ...changes, zoom: "" });

export const clearFilters = () => changeFilter(Object.fromEntries(FILTERS.map(([key]) => [key, ""])));

/** What the box of that key takes to mean just this one.
 * @param {Thread} thread @param {"process" | "thread"} key */
export const nameTask = (thread, key) => String(thread[ID_KEYS[key]] < 0 ? thread[key] ?? "" : thread[ID_KEYS[key]]);

export function suggestTasks() {
  for (const key of /** @type {const} */ (["process", "thread"])) {
    const names = new Map(trace.threads.map((thread) => [nameTask(thread, key), thread[key] ?? ""]));
    const options = [...names].map(([value, name]) => make("option", { value, label: `${value} ${name}` }));
    find(`#${key}-list`).replaceChildren(...options);
  }
}

function showFilters() {
  for (const input of /** @type {HTMLInputElement[]} */ (findAll("#filters input"))) {
    if (input.type === "checkbox") input.checked = Boolean(getChoice(input.name));
    else if (input.dataset.choice !== getChoice(input.name)) input.value = getChoice(input.name);
    input.dataset.choice = getChoice(input.name);
  }
  const count = countFilters();
  find("#filter-area summary").textContent = count ? fill(_("Filters: %s"), String(count)) : _("Filters");
  findInput("#clear").disabled = count === 0;
}

export function startFilters() {
  for (const [name, title, example] of FILTERS) {
    const input = make("input", { name, spellcheck: false, autocomplete: "off" });
    Object.assign(input, example === null ? { type: "checkbox" } : { placeholder: example });
    input.onchange = () => changeFilter({ [name]: example === null ? (input.checked ? "true" : "") : input.value });
    if (name in ID_KEYS) input.setAttribute("list", `${name}-list`);
    find("#filters").append(
      example === null ? make("label", { className: "switch" }, input, title) : make("label", {}, title, input));
  }
  Object.assign(find("#clear"), { textContent: _("Clear Filters"), onclick: clearFilters });
  Object.assign(find("#filter-area"), { open: matchMedia("(min-width: 801px)").matches });
  find("#filter-band").hidden = pageKind === "report";
  onChoice(showFilters);
  showFilters();
}
