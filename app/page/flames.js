/* The flame graph. Its zoom is the numbers of the rows of the call tree down to the box that fills
 * the width, joined by dots. */
import { _, fill, make, makeButton, reveal } from "./dom.js";
import { ask, getFilterKey } from "./filters.js";
import { spellShare, spellWeight } from "./numbers.js";
import { sayEmpty } from "./panes.js";
import { getHue, getLabel, getName, revealMarked, select, subjects } from "./selection.js";
import { choose, getChoice, trace } from "./state.js";

/** @import {Filling} from "./panes.js" */
/** @import {Row, Table} from "./state.js" */
/** The boxes from a root down. @typedef {{row: Row, index: number}[]} Path */

const FLAME_LEVELS = 300;
const BOX_PITCH = 20;
const LEAST_LABEL_WIDTH = 29;
const LEAST_BOX_WIDTH = 2;

/** It gets the event "pick", whose detail is the numbers of the rows down to the box. */
export const flameGraph = new EventTarget();

/** The last zoom, with the filter and the update in which its boxes have those places.
 * @type {{path: Path, filter: string, update: number, total: number}} */
let known = { path: [], filter: "", update: 0, total: 0 };

/** @param {Path} path */
const spellPath = (path) => path.map(({ index }) => index).join(".");

/** @param {Path} path @param {number} total of all samples */
function zoomTo(path, total, update = trace.update) {
  known = { path, filter: getFilterKey(), update, total };
  choose({ zoom: spellPath(path) });
}

export const zoomOut = () => choose({ zoom: getChoice("zoom").split(".").slice(0, -1).join(".") });

/** Finds the zoom's boxes, as far as they are there. In a later update it finds them by name.
 * @param {AbortSignal} signal */
async function findZoom(signal) {
  const wanted = getChoice("zoom").split(".").filter(Boolean).map(Number);
  const before = known.filter === getFilterKey() ? known.path : [];
  /** @type {Path} */
  const path = [];
  let [total, isKnown] = [known.total, true];
  for (const [level, number] of wanted.entries()) {
    isKnown &&= before[level]?.index === number;
    if (isKnown && known.update === trace.update) {
      path.push(before[level]);
      continue;
    }
    /** @type {Table} */
    const table = await ask("call-tree", { under: spellPath(path), depth: 1 }, signal);
    const index = isKnown ? table.rows.findIndex((row) => getName(row) === getName(before[level].row)) : number;
    if (!table.rows[index]) break;
    path.push({ row: table.rows[index], index });
    total = table.total;
  }
  signal.throwIfAborted();
  known = { path, filter: getFilterKey(), update: trace.update, total };
  choose({ zoom: spellPath(path) }, { isStep: false, isShown: true });
  return path;
}

/** @param {Table} table @param {Path} zoom @param {number} width in pixels */
function makeFlames(table, zoom, width) {
  const flames = make("div", { className: "flames" });
  const whole = zoom.at(-1)?.row.total ?? table.total;
  const { update } = trace;
  let levels = 0;

  /** @param {HTMLElement} box @param {number} level @param {number} start @param {number} weight */
  const place = (box, level, start, weight) => {
    box.style.left = `${(100 * start) / whole}%`;
    box.style.width = `${(100 * weight) / whole}%`;
    box.style.top = `${BOX_PITCH * level}px`;
    levels = Math.max(levels, level + 1);
    flames.append(box);
  };

  /** @param {Row} row @param {Path} path @param {number} start @param {number} weight */
  const addBox = (row, path, start, weight) => {
    const figures = `${spellWeight(row.total, table.unit)} · ${spellShare(row.total, table.total)}`;
    const box = make("div", {
      className: `box ${path.length < zoom.length ? "above" : getHue(row)}`,
      title: [getLabel(row), row.module, figures].filter(Boolean).join("\n"),
      textContent: (width * weight) / whole < LEAST_LABEL_WIDTH ? "" : getLabel(row),
      ondblclick: () => zoomTo(path, table.total, update),
    });
    box.onclick = () => {
      if (path.length) select(row);
      flameGraph.dispatchEvent(new CustomEvent("pick", { detail: path.map(({ index }) => index) }));
    };
    if (path.length) subjects.set(box, row);
    place(box, path.length, start, weight);
  };

  /** @param {Row[]} rows @param {Path} above @param {number} start */
  const addRows = (rows, above, start) =>
    rows.forEach((row, index) => {
      const path = [...above, { row, index }];
      addBox(row, path, start, row.total);
      addRows(row.children ?? [], path, start);
      if (row.expandable && path.length === zoom.length + FLAME_LEVELS)
        place(makeButton(_("Show Deeper Calls"), () => zoomTo(path, table.total, update), "deeper"),
          path.length + 1, start, row.total);
      start += row.total;
    });

  addBox({ function: _("All samples"), module: null, total: table.total }, [], 0, whole);
  zoom.forEach(({ row }, level) => addBox(row, zoom.slice(0, level + 1), 0, whole));
  addRows(table.rows, zoom, 0);
  flames.style.height = `${BOX_PITCH * levels}px`;
  flames.onmousedown = (event) => event.detail > 1 && event.preventDefault();
  return flames;
}

/** @param {HTMLElement} content where it is to go @param {AbortSignal} signal @returns {Promise<Filling>} */
export async function buildFlames(content, signal) {
  const zoom = await findZoom(signal);
  const width = content.clientWidth;
  const share = zoom.length ? zoom.at(-1).row.total / known.total : 1;
  const least = Math.min(100, (100 * LEAST_BOX_WIDTH * share) / width);
  /** @type {Table} */
  const table = await ask("call-tree", { under: spellPath(zoom), depth: FLAME_LEVELS, "min-percent": least }, signal);
  if (!table.total) return sayEmpty(_("No samples"), table);
  const flames = makeFlames(table, zoom, width);
  const onShown = () => {
    reveal(/** @type {HTMLElement} */ (flames.children[zoom.length]));
    if (!zoom.length) revealMarked(content, getChoice("search") ? "match" : "selected");
  };
  const status = flames.querySelector(".deeper")
    ? fill(_("Calls go on below the %s levels that are shown"), String(FLAME_LEVELS))
    : _("Click to select, double-click to zoom");
  return { content: [flames], status, onShown };
}
