/* Answers a report's requests from the data in its own file, as a server would. */
import { _, find } from "./dom.js";

/** @import {Options, Row} from "./state.js" */
/** @import {Grid} from "./grids.js" */
/** @import {View} from "./views.js" */

/** A terse grid: each row is its depth, two more numbers, and a value for each column.
 * @typedef {{count: number, columns: {key: string}[], rows: (number | string | null)[][]}} Terse */
/** Callers and source are by the function's name, the others by their view.
 * @typedef {{metric: string, unit: string, total: number, duration: number, steps: ?string,
 *            notes: string[], remarks: string[], user_notes: string, views: View[],
 *            trees: Record<string, Terse>, callers: Record<string, Terse>,
 *            grids: Record<string, Grid>, source: Record<string, Grid>}} Report */

/** @type {?Report} */
export const report = JSON.parse(find("#report")?.textContent ?? "null");

/** @type {WeakMap<Terse, Row[]>} */
const forests = new WeakMap();

/** @param {Terse} terse */
function growForest(terse) {
  /** @type {Row[][]} the rows of each level on the way down */
  const levels = [[]];
  for (const [depth, , hasChildren, ...values] of terse.rows) {
    const row = /** @type {Row} */ (
      /** @type {unknown} */ (Object.fromEntries(values.map((value, index) => [terse.columns[index].key, value]))));
    levels[Number(depth)].push(Object.assign(row, { children: [], expandable: Boolean(hasChildren) }));
    levels[Number(depth) + 1] = row.children;
  }
  forests.set(terse, levels[0]);
  return levels[0];
}

/** Without a depth, only the heaviest path is open, and at most so far.
 * @param {Row[]} rows @param {number} depth @param {number} least @returns {Row[]} */
function prune(rows, depth, least, isHotOnly = false) {
  return rows.filter((row) => row.total >= least).map((row, index) => {
    const isOpen = depth > 1 && !(isHotOnly && index > 0);
    const children = isOpen ? prune(row.children, depth - 1, least, isHotOnly) : [];
    return { ...row, children: children.length ? children : undefined, expandable: row.children.length > 0 };
  });
}

/** @param {Terse} terse @param {Options} options */
function makeExcerpt(terse, options) {
  const HOT_LEVELS = 30;
  let rows = forests.get(terse) ?? growForest(terse);
  for (const index of options.under ? String(options.under).split(".") : []) rows = rows[Number(index)]?.children ?? [];
  const search = String(options.search ?? "").toLowerCase();
  if (search) rows = rows.filter((row) => row.function.toLowerCase().includes(search));
  const least = (Number(options["min-percent"] ?? 0) / 100) * report.total;
  const depth = Number(options.depth ?? (options.under || options.invert ? 1 : HOT_LEVELS));
  const shown = rows.slice(0, Number(options.limit ?? Infinity));
  const { metric, unit, total, notes } = report;
  return { metric, unit, total, notes, count: rows.length, rows: prune(shown, depth, least, !options.depth) };
}

/** @param {string} route @param {Options} options @returns {object} */
export function answerFromReport(route, options) {
  const name = String(options.function);
  if (route === "help") return { views: report.views };
  if (route === "info")
    return { metrics: [{ name: report.metric }], duration: report.duration, server_steps: report.steps, notes: [] };
  if (route === "callers" && Object.hasOwn(report.callers, name)) return makeExcerpt(report.callers[name], options);
  if (route === "source" && Object.hasOwn(report.source, name)) return { ...report.source[name], notes: [] };
  if (options.format === "grid" && report.grids[route]) return { ...report.grids[route], notes: [] };
  const tree = report.trees[options.invert ? "inverted" : route];
  return tree ? makeExcerpt(tree, options) : { rows: [], count: 0, notes: [], absence: _("The report leaves this out.") };
}
