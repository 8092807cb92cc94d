/* Tables of functions with their weights, whose rows may open. */
import { _, make } from "./dom.js";
import { addKeys } from "./keys.js";
import { spellShare, spellWeight } from "./numbers.js";
import { handles, showError } from "./panes.js";
import { getHue, getLabel, getName, markRows, select, subjects } from "./selection.js";

/** @import {Row, Table} from "./state.js" */
/** @typedef {"self" | "total"} WeightKey */
/** @typedef {{table: Table, columns: WeightKey[], largest: Record<string, number>,
 *             open: ?(path: number[]) => Promise<Table>}} Sheet */

const BAR_WIDTH = 36;
const INDENT_WIDTH = 12;

/** @param {Sheet} sheet @param {Row} row @param {WeightKey} key */
function makeWeightCells(sheet, row, key) {
  const bar = make("i", { className: "bar" });
  bar.style.width = `${(BAR_WIDTH * row[key]) / sheet.largest[key]}px`;
  const share = make("span", {}, spellShare(row[key], sheet.table.total));
  return [
    make("td", { className: "number amount" }, spellWeight(row[key], sheet.table.unit, sheet.table.total)),
    make("td", { className: "share" }, share, bar),
  ];
}

/** @param {Sheet} sheet @param {HTMLElement} line @param {number[]} path */
async function toggle(sheet, line, path) {
  if (!line.ariaExpanded || line.ariaBusy === "true") return;
  if (line.ariaExpanded === "true") {
    while (Number(line.nextElementSibling?.ariaLevel) > path.length) line.nextElementSibling.remove();
    line.ariaExpanded = "false";
    return;
  }
  line.ariaBusy = "true";
  try {
    const below = makeLines(sheet, (await sheet.open(path)).rows, path, handles.get(line).key);
    markRows(below);
    line.after(below);
    line.ariaExpanded = "true";
    showError("row", null);
  } catch (error) {
    showError("row", error);
  }
  line.ariaBusy = "false";
}

/** @param {Sheet} sheet @param {Row} row @param {number[]} path @param {string} key */
function makeLine(sheet, row, path, key) {
  const name = make("td", { className: "name", title: [row.function, row.module].filter(Boolean).join("\n") });
  if (sheet.open) {
    const twist = name.appendChild(make("i", { className: "twist" }));
    twist.style.marginLeft = `${INDENT_WIDTH * (path.length - 1)}px`;
    name.style.setProperty("--indent", twist.style.marginLeft);
  }
  name.append(make("i", { className: `swatch ${getHue(row)}` }), make("span", {}, getLabel(row)),
    make("small", {}, row.module ?? ""));
  const weights = sheet.columns.flatMap((column) => makeWeightCells(sheet, row, column));
  const line = make("tr", { tabIndex: -1, ariaLevel: String(path.length) }, ...weights, name);
  line.dataset.path = path.join(".");
  if (row.children || row.expandable) line.ariaExpanded = String(Boolean(row.children));
  subjects.set(line, row);
  handles.set(line, { key, toggle: () => toggle(sheet, line, path) });
  line.onclick = ({ target }) =>
    (/** @type {Element} */ (target).matches(".twist") ? toggle(sheet, line, path) : select(row));
  return line;
}

/** @param {Sheet} sheet @param {Row[]} rows @param {number[]} above @param {string} keyAbove
 * @param {(row: Row) => boolean} keeps */
function makeLines(sheet, rows, above, keyAbove, keeps = () => true) {
  const lines = new DocumentFragment();
  rows.forEach((row, index) => {
    const path = [...above, index];
    const key = `${keyAbove}\n${getName(row)}`;
    if (keeps(row)) lines.append(makeLine(sheet, row, path, key), makeLines(sheet, row.children ?? [], path, key));
  });
  return lines;
}

/** @param {Table} table @param {[WeightKey, string][]} weights the key and title of each
 * @param {Sheet["open"]} open @param {string[][]} roles the same for each section */
export function makeTable(table, weights, open, roles = []) {
  const columns = weights.map(([key]) => key);
  /** @param {WeightKey} key */
  const findLargest = (key) => table.rows.reduce((most, row) => Math.max(most, row[key]), 1);
  const largest = Object.fromEntries(columns.map((key) => [key, findLargest(open ? "total" : key)]));
  const sheet = { table, columns, largest, open };
  const titles = weights.flatMap(([, title]) => [
    make("th", { className: "number amount" }, title),
    make("th", { className: "share" }, make("span", {}, title)),
  ]);
  const head = make("tr", {}, ...titles, make("th", {}, _("Function")));
  const sections = roles.map(([role, title]) =>
    make("tbody", {}, make("tr", {}, make("th", { colSpan: head.cells.length }, title)),
      makeLines(sheet, table.rows, [], role, (row) => row.role === role)));
  const bodies = roles.length ? sections : [make("tbody", {}, makeLines(sheet, table.rows, [], ""))];
  return addKeys(make("table", { className: "functions", role: open ? "treegrid" : "grid" },
    make("thead", {}, head), ...bodies));
}

/** Opens the rows down to this one, and returns it if it is there.
 * @param {HTMLElement} parent @param {number[]} path @returns {Promise<?HTMLElement>} */
export async function openPath(parent, path) {
  for (let length = 1; ; length++) {
    const line = /** @type {?HTMLElement} */ (parent.querySelector(`[data-path="${path.slice(0, length).join(".")}"]`));
    if (!line || length >= path.length) return line;
    if (line.ariaExpanded === "false") await handles.get(line).toggle();
  }
}
