/* Shows any view's table in the words that the server gives it, and in their own ways those of
 * Summary and Source. */
import { _, make } from "./dom.js";
import { addKeys } from "./keys.js";
import { spellShare } from "./numbers.js";
import { select, subjects } from "./selection.js";

/** Its words, and its number or a function's module. @typedef {[?string, number | string | null]} Cell */
/** One without a title is not for people.
 * @typedef {{key: string, title: ?string, kind: "text" | "function" | "weight" | "number", whole: number}} Column */
/** Its indent, the column that has that, whether it has children, and its cells.
 * @typedef {[number, number, number, ...Cell[]]} GridRow */
/** @typedef {{columns: Column[], rows: GridRow[], count: number, notes: string[]}} Grid */

const GRID_INDENT = 12;

/** @param {Grid} grid @param {GridRow} row @param {string} key @returns {Cell} */
function getCell(grid, [, , , ...cells], key) {
  return cells[grid.columns.findIndex((column) => column.key === key)] ?? [null, null];
}

/** A click on it selects the row's first function. @param {Grid} grid @param {GridRow} row @param {HTMLElement[]} cells */
function makeGridLine(grid, row, cells) {
  const line = make("tr", { tabIndex: -1, ariaLevel: String(row[0] + 1) }, ...cells);
  const [label, module] = getCell(grid, row, grid.columns.find(({ kind }) => kind === "function")?.key);
  if (label !== null && module !== null) {
    const subject = { function: label, module: String(module) || null };
    subjects.set(line, subject);
    line.onclick = () => select(subject);
  }
  return line;
}

/** @param {string} className @param {HTMLElement[]} titles @param {HTMLElement[]} lines */
function assemble(className, titles, lines) {
  const body = make("tbody", {});
  lines.forEach((line) => body.append(line));
  const head = titles.length ? [make("thead", {}, make("tr", {}, ...titles))] : [];
  return addKeys(make("table", { className, role: "grid" }, ...head, body));
}

/** @param {Column} column @param {Cell} cell */
function makeCell({ kind, whole }, [words, number]) {
  if (kind === "text" || kind === "function")
    return make("td", { className: "words", title: words ?? "" }, make("span", {}, words ?? ""));
  const share = kind === "weight" && number !== null ? [make("small", {}, spellShare(Number(number), whole))] : [];
  return make("td", { className: "number" }, words ?? "", ...share);
}

/** Weights come first, so that long text cannot push them out of sight. @param {Grid} grid */
export function makeGrid(grid) {
  const shown = [...grid.columns.keys()].filter((index) => grid.columns[index].title !== null)
    .sort((a, b) => Number(grid.columns[b].kind === "weight") - Number(grid.columns[a].kind === "weight"));
  const lines = grid.rows.map((row) => {
    const [indent, indented, , ...values] = row;
    const cells = values.map((cell, index) => makeCell(grid.columns[index], cell));
    if (indent) cells[indented].style.paddingLeft = `${GRID_INDENT * (indent + 1)}px`;
    return makeGridLine(grid, row, shown.map((index) => cells[index]));
  });
  const titles = shown.map((index) => grid.columns[index]).map(({ title, kind }) =>
    make("th", { className: kind === "weight" || kind === "number" ? "number" : "" }, title));
  return assemble("any", titles, lines);
}

/** @param {Grid} grid */
export function makeSummary(grid) {
  return assemble("findings", [], grid.rows.map((row) => makeGridLine(grid, row, [
    make("td", { className: "number" }, getCell(grid, row, "total")[0] ?? ""),
    make("td", {}, getCell(grid, row, "message")[0] ?? ""),
  ])));
}

/** The hottest line has the class "hottest". @param {Grid} grid */
export function makeSource(grid) {
  /** @param {GridRow} row */
  const weigh = (row) => Number(getCell(grid, row, "total")[1]);
  const largest = grid.rows.reduce((most, row) => Math.max(most, weigh(row)), 1);
  const whole = grid.columns.find(({ key }) => key === "total").whole;
  /** @type {?string} */
  let lastFile = null;
  const lines = grid.rows.flatMap((row) => {
    const [file, number, text, warning] = ["file", "line", "text", "warning"].map((key) => getCell(grid, row, key)[0]);
    const weight = weigh(row);
    const heat = make("td", { className: "number heat", title: weight ? getCell(grid, row, "total")[0] : "" },
      weight ? spellShare(weight, whole) : "");
    const line = make("tr", { tabIndex: -1, className: weight === largest ? "hottest" : "" }, heat,
      make("td", { className: "number line" }, number ?? ""), make("td", { className: "code" }, text ?? ""));
    line.style.setProperty("--heat", String(weight ? 0.1 + (0.5 * weight) / largest : 0));
    const headings = [file === lastFile ? null : file, warning].filter(Boolean);
    lastFile = file;
    return [...headings.map((words) => make("tr", {}, make("th", { colSpan: 3 }, words))), line];
  });
  const titles = [_("Total"), _("Line")].map((title) => make("th", { className: "number" }, title));
  return assemble("source", [...titles, make("th", {})], lines);
}
