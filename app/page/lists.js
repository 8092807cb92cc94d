/* The two lower panes: lists of the whole trace, and what is known of the selected function. */
import { _, fill, make, makeButton, reveal } from "./dom.js";
import { ask, changeFilter, getFilterKey, nameTask } from "./filters.js";
import { flameGraph } from "./flames.js";
import { makeSource, makeSummary } from "./grids.js";
import { addKeys } from "./keys.js";
import { spellNumber, spellShare, spellWeight } from "./numbers.js";
import { Pane, sayEmpty } from "./panes.js";
import { request } from "./requests.js";
import { getName, revealMarked } from "./selection.js";
import { getChoice, pageKind } from "./state.js";
import { makeTable, openPath } from "./tables.js";
import { MORE_ROWS_FACTOR, PAGE_ROWS, buildGrid } from "./views.js";

/** @import {Filling} from "./panes.js" */
/** @import {Table, Thread} from "./state.js" */

/** As far as a list grows by itself to reach the selection. */
const MOST_SOUGHT_ROWS = 5000;

let functionLimit = PAGE_ROWS;

const getList = () => getChoice("list") || (pageKind === "report" ? "summary" : "functions");
const getDetail = () => getChoice("detail") || (pageKind === "report" ? "source" : "callers");

/** @param {AbortSignal} signal @returns {Promise<Filling>} */
async function listFunctions(signal) {
  const [search, selected] = [getChoice("search"), getChoice("function")];
  /** @type {Table} */
  let table = await ask("functions", { limit: functionLimit, search }, signal);
  if (!table.count) return sayEmpty(table.total ? _("No function matches") : _("No samples"), table);
  if (selected && table.count > table.rows.length && !table.rows.some((row) => getName(row) === selected)) {
    /** @type {Table} */
    const longer = await ask("functions", { limit: MOST_SOUGHT_ROWS, search }, signal);
    const index = longer.rows.findIndex((row) => getName(row) === selected);
    if (index >= 0) table = { ...longer, rows: longer.rows.slice(0, index + PAGE_ROWS) };
  }
  const content = [makeTable(table, [["self", _("Self")], ["total", _("Total")]], null)];
  const showMore = () => {
    functionLimit = table.rows.length * MORE_ROWS_FACTOR;
    listPane.show({ keepsPlace: true });
  };
  if (table.count > table.rows.length) content.push(makeButton(_("Show More"), showMore, "more"));
  const onShown = () => revealMarked(listPane.content, "selected");
  return { content, status: fill(_("Functions: %s"), spellNumber(table.count)), onShown };
}

/** @param {boolean} invert @param {AbortSignal} signal @returns {Promise<Filling>} */
async function listTree(invert, signal) {
  const table = await ask("call-tree", { invert }, signal);
  if (!table.count) return sayEmpty(_("No samples"), table);
  /** @param {number[]} path */
  const open = (path) => ask("call-tree", { invert, under: path.join(".") });
  return { content: [makeTable(table, invert ? [["total", _("Self")]] : [["total", _("Total")], ["self", _("Self")]], open)] };
}

/** All of them, whatever the filter, so that another can be chosen.
 * @param {AbortSignal} signal @returns {Promise<Filling>} */
async function listThreads(signal) {
  /** @type {{rows: Thread[], unit: string, total: number}} */
  const { rows, unit, total } = await request("timeline", getChoice("metric") ? { metric: getChoice("metric") } : {}, signal);
  const body = make("tbody", {});
  for (const thread of rows) {
    const [process, name] = [nameTask(thread, "process"), nameTask(thread, "thread")];
    const isChosen = getChoice("thread") !== "" && getChoice("thread") === name;
    const texts = [[thread.thread, thread.tid], [thread.process, thread.pid]].map(([title, id]) =>
      make("td", { className: "words" }, make("span", {}, String(title ?? "")), make("small", {}, Number(id) < 0 ? "" : String(id))));
    const line = make("tr", { tabIndex: -1, className: isChosen ? "selected" : "" },
      make("td", { className: "number" }, spellWeight(thread.total, unit, total), make("small", {}, spellShare(thread.total, total))),
      ...texts);
    line.onclick = ({ target }) => changeFilter(texts[1].contains(/** @type {Node} */ (target))
      ? { process, thread: "" } : { process: "", thread: isChosen ? "" : name });
    body.append(line);
  }
  const head = make("tr", {}, make("th", { className: "number" }, _("Total")), make("th", {}, _("Thread")), make("th", {}, _("Process")));
  return {
    content: [addKeys(make("table", { className: "any threads", role: "grid" }, make("thead", {}, head), body))],
    status: _("Click a thread or a process to keep only that"),
  };
}

/** @param {AbortSignal} signal @returns {Promise<Filling>} */
async function listFindings(signal) {
  const grid = await ask("summary", { format: "grid" }, signal);
  return grid.rows.length ? { content: [makeSummary(grid)] } : sayEmpty(_("Nothing to show"), grid);
}

/** @type {Pane} */
export const listPane = new Pane("lists",
  () => [getFilterKey(), getList(), getList() === "functions" && getChoice("search")],
  (signal) => {
    const list = getList();
    listPane.showTab(list);
    if (list === "summary") return listFindings(signal);
    if (list === "lines") return buildGrid(listPane, "lines", {}, signal);
    if (list === "threads") return listThreads(signal);
    return list === "functions" ? listFunctions(signal) : listTree(list === "inverted", signal);
  });

/** @param {string} name @param {AbortSignal} signal @returns {Promise<Filling>} */
async function listCallers(name, signal) {
  const table = await ask("callers", { function: name, depth: 1 }, signal);
  if (!table.count) return sayEmpty(_("It has no callers or callees here."), table);
  /** @param {number[]} path */
  const open = (path) => ask("callers", { function: name, under: path.join(".") });
  return { content: [makeTable(table, [["total", _("Total")]], open, [["caller", _("Callers")], ["callee", _("Callees")]])] };
}

/** @param {string} name @param {AbortSignal} signal @returns {Promise<Filling>} */
async function listSource(name, signal) {
  const grid = await ask("source", { function: name, format: "grid" }, signal);
  if (!grid.rows.length) return sayEmpty(_("It has no source here."), grid);
  const source = makeSource(grid);
  return { content: [source], onShown: () => reveal(source.querySelector(".hottest")) };
}

/** @type {Pane} */
export const detailPane = new Pane("callers", () => [getFilterKey(), getDetail(), getChoice("function")], async (signal) => {
  const name = getChoice("function");
  detailPane.showTab(getDetail());
  if (!name) return sayEmpty(_("Select a function to see its callers, callees and source."));
  return { ...(await (getDetail() === "source" ? listSource : listCallers)(name, signal)), status: name };
});

/** The list of functions grows if it lacks the selection. */
export function revealSelectedRow() {
  const isBeyond = getList() === "functions" && listPane.content.querySelector(".more") &&
    !listPane.content.querySelector(".selected");
  if (isBeyond && getChoice("function")) listPane.show();
  else revealMarked(listPane.content, "selected");
}

export function startLists() {
  listPane.addTabs("list", [
    ["summary", _("Summary")], ["functions", _("Functions")], ["lines", _("Lines")],
    ["call-tree", _("Call Tree")], ["inverted", _("Inverted Tree")],
    ...(pageKind === "report" ? [] : [["threads", _("Threads")]]),
  ]);
  detailPane.addTabs("detail", [["callers", _("Callers and Callees")], ["source", _("Source")]]);
  flameGraph.addEventListener("pick", async (event) => {
    if (getList() === "call-tree") reveal(await openPath(listPane.content, /** @type {CustomEvent} */ (event).detail));
  });
}
