/* What boxes and rows stand for, and which of them are selected or match the search. */
import { findAll, reveal } from "./dom.js";
import { choose, getChoice } from "./state.js";

/** @import {Row} from "./state.js" */
/** @typedef {Pick<Row, "function" | "label" | "module">} Subject */

const N_HUES = 6;

/** @type {WeakMap<Element, Subject>} */
export const subjects = new WeakMap();

/** Each module's colour, from the heaviest on. @type {Map<string, number>} */
export const hues = new Map();

/** @param {Subject} row */
export function getHue(row) {
  if (row.module === null) return "hue-none";
  if (!hues.has(row.module)) hues.set(row.module, hues.size % N_HUES);
  return `hue-${hues.get(row.module)}`;
}

/** @param {Subject} row */
export const getLabel = (row) => row.label ?? row.function;

/** As the option `function` takes it. @param {Subject} row */
export const getName = (row) => (row.module === null ? getLabel(row) : `${row.module}!${getLabel(row)}`);

/** @param {Subject} row */
export const select = (row) => choose({ function: getName(row) }, { isStep: false });

/** @param {ParentNode} parent */
export function markRows(parent) {
  const [selected, search] = [getChoice("function"), getChoice("search").toLowerCase()];
  for (const element of findAll(".box, tr[tabindex]", parent)) {
    const row = subjects.get(element);
    if (!row) continue;
    element.classList.toggle("selected", getName(row) === selected);
    element.classList.toggle("match", search !== "" && getLabel(row).toLowerCase().includes(search));
  }
}

/** Of several with this mark, one that is in sight will do, or else the widest.
 * @param {HTMLElement} content @param {"selected" | "match"} mark */
export function revealMarked(content, mark) {
  const { top, bottom } = content.getBoundingClientRect();
  const marked = findAll(`.${mark}:not(.above)`, content).map((element) => ({ element, area: element.getBoundingClientRect() }));
  const widest = marked.reduce((best, each) => (each.area.width > best.area.width ? each : best), marked[0]);
  reveal((marked.find(({ area }) => area.top >= top && area.bottom <= bottom) ?? widest)?.element);
}
