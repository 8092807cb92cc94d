/* The upper pane: the flame graph, or any view as its picture or its table, with its options. */
import { _, fill, find, findInput, make, makeButton } from "./dom.js";
import { report } from "./embedded.js";
import { ask, getFilter, getFilterKey } from "./filters.js";
import { buildFlames, zoomOut } from "./flames.js";
import { makeGrid } from "./grids.js";
import { spellNumber } from "./numbers.js";
import { Pane, sayEmpty } from "./panes.js";
import { request, requestPicture } from "./requests.js";
import { choose, getChoice, listChoices } from "./state.js";

/** @import {Grid} from "./grids.js" */
/** @import {Filling} from "./panes.js" */
/** @import {Options} from "./state.js" */
/** @typedef {{key: string, type: string, label: string, initial?: string, choices?: string[][]}} Option */
/** @typedef {{id: string, name: string, has_table: boolean, has_picture: boolean,
 *             needs_function: boolean, follows_function: boolean, options: Option[]}} View */

export const PAGE_ROWS = 200;
export const MORE_ROWS_FACTOR = 5;
const LEAST_SIDE = 64;
const DARK = matchMedia("(prefers-color-scheme: dark)");

/** @type {View[]} */
let views = [];
const limits = new Map();

/** @param {string} id */
export const findView = (id) => views.find((view) => view.id === id);

/** A view's options are chosen as VIEW.KEY. @param {View} view @returns {Options} */
const getOptions = (view) => Object.fromEntries(listChoices()
  .filter(([key]) => key.startsWith(`${view.id}.`)).map(([key, value]) => [key.slice(view.id.length + 1), value]));

/** The server can draw a table too. @param {View} view */
const showsPicture = (view) =>
  !view.has_table || (getChoice("as") ? getChoice("as") === "picture" && !report : view.has_picture);

/** @param {View} view @param {Option} option */
function makeControl(view, { key, type, label, initial = "", choices = [] }) {
  const name = `${view.id}.${key}`;
  if (type === "switch") {
    const box = make("input", { name, type: "checkbox", checked: Boolean(getChoice(name)) });
    box.onchange = () => choose({ [name]: box.checked ? "true" : "" });
    return make("label", { className: "switch" }, box, label);
  }
  const options = choices.map(([value, title]) => make("option", { value }, title));
  const isMenu = type === "choice" && choices.length > 0;
  const control = isMenu ? make("select", { name }, ...options) : make("input", { name, placeholder: initial });
  control.value = getChoice(name) || (isMenu ? initial : "");
  control.onchange = () => choose({ [name]: control.value });
  if (isMenu) return make("label", { className: "switch" }, label, control);
  control.setAttribute("list", `${name}-list`);
  return make("label", { className: "switch" }, label, control, make("datalist", { id: `${name}-list` }, ...options));
}

/** @param {View} [view] */
function showControls(view) {
  const focused = find("#options :focus")?.getAttribute("name");
  find("#options").replaceChildren(...(view?.options ?? []).map((option) => makeControl(view, option)));
  if (focused) document.getElementsByName(focused)[0]?.focus();
  find("#options").hidden = !view?.options.length;
  find("#zoom").hidden = Boolean(view) || !getChoice("zoom");
  find("#as").hidden = !view?.has_table || Boolean(report);
  findInput("#as").value = view && showsPicture(view) ? "picture" : "table";
  findInput("#view").value = view?.id ?? "";
  upperPane.showTab(view?.id ?? "");
}

/** @param {View} view @param {Options} options @param {AbortSignal} signal @returns {Promise<Filling>} */
async function buildPicture(view, options, signal) {
  const { clientWidth, clientHeight } = upperPane.content;
  const [width, height] = [clientWidth, clientHeight].map((side) => Math.max(LEAST_SIDE, side));
  const marks = Object.fromEntries(["function", "search"].filter(getChoice).map((key) => [key, getChoice(key)]));
  const src = await requestPicture(`${view.id}.${devicePixelRatio > 1 ? "svg" : "png"}`,
    { ...getFilter(), ...marks, ...options, size: `${width}x${height}`, dark: DARK.matches }, signal);
  return { content: [make("img", { src, width, height, alt: view.name })] };
}

/** A view's table, with a button for more rows. @param {Pane} pane @param {string} id
 * @param {Options} options @param {AbortSignal} signal @returns {Promise<Filling>} */
export async function buildGrid(pane, id, options, signal) {
  const limit = limits.get(id) ?? PAGE_ROWS;
  /** @type {Grid} */
  const grid = await ask(id, { ...options, format: "grid", limit }, signal);
  if (!grid.rows.length) return sayEmpty(_("Nothing to show"), grid);
  const content = [makeGrid(grid)];
  const showMore = () => {
    limits.set(id, limit * MORE_ROWS_FACTOR);
    pane.show({ keepsPlace: true });
  };
  if (grid.count > limit && grid.rows.length === limit) content.push(makeButton(_("Show More"), showMore, "more"));
  return { content, status: fill(_("Rows: %s"), spellNumber(grid.count)) };
}

/** @returns {unknown[]} */
function listUpperInputs() {
  const view = findView(getChoice("view"));
  if (!view) return [getFilterKey(), getChoice("zoom")];
  const marks = showsPicture(view) ? ["function", "search"] : view.follows_function ? ["function"] : [];
  return [getFilterKey(), view.id, getOptions(view), showsPicture(view), marks.map(getChoice)];
}

/** @type {Pane} */
export const upperPane = new Pane("flame-graph", listUpperInputs, async (signal) => {
  const view = findView(getChoice("view"));
  showControls(view);
  if (!view) return buildFlames(upperPane.content, signal);
  if (view.needs_function && !getChoice("function")) return sayEmpty(_("Select a function first."));
  const options = getOptions(view);
  if (view.follows_function && getChoice("function")) options.function = getChoice("function");
  return showsPicture(view) ? buildPicture(view, options, signal) : buildGrid(upperPane, view.id, options, signal);
});

/** The choices of their options depend on the trace. */
export async function loadViews() {
  ({ views } = await request("help", { details: true }));
  find("#view").replaceChildren(make("option", { value: "" }, _("More Views")),
    ...views.map(({ id, name }) => make("option", { value: id }, name)));
  upperPane.element.querySelector("nav").replaceChildren();
  const tabs = [findView("timeline"), report?.grids.compare && findView("compare")].filter(Boolean);
  upperPane.addTabs("view", [["", _("Flame Graph")], ...tabs.map(({ id, name }) => [id, name])]);
}

export function startViews() {
  const [view, as] = [findInput("#view"), findInput("#as")];
  Object.assign(view, { ariaLabel: _("View"), onchange: () => choose({ view: view.value, as: "" }) });
  Object.assign(as, { ariaLabel: _("Show"), onchange: () => choose({ as: as.value }) });
  as.append(make("option", { value: "picture" }, _("Picture")), make("option", { value: "table" }, _("Table")));
  find("#zoom").append(makeButton(_("Zoom Out"), zoomOut, "framed"),
    makeButton(_("Show All"), () => choose({ zoom: "" }), "framed"));

  const REST_MS = 200;
  let timer = 0;
  const redraw = () => {
    clearTimeout(timer);
    timer = setTimeout(() => upperPane.element.ariaBusy && upperPane.show({ keepsPlace: true }), REST_MS);
  };
  window.onresize = redraw;
  DARK.onchange = redraw;
}
