/* The page of `serve`. It uses only the routes that scripts do, and keeps its state in the address's
 * fragment. Text from a trace goes into text nodes and properties, never into markup. The server
 * translates each string that is marked as in C. */
"use strict";

/** @typedef {{function: string, label?: string, module: ?string, total: number, self?: number, role?: string,
 *             expandable?: boolean, children?: Row[]}} Row */
/** @typedef {{unit: string, total: number, rows: Row[], count: number, notes: string[]}} Table */
/** @typedef {Record<string, string | number>} Options */

const PAGE_ROWS = 200;
const FLAME_LEVELS = 300;
const BOX_PITCH = 20;
const LEAST_LABEL_WIDTH = 29;
const UPDATE_MS = 1000;
const DOUBLE_CLICK_MS = 400;

/* In the order in which the steps apply, which is PerfView's. */
const FILTERS = [
  ["process", _("Process"), ""],
  ["thread", _("Thread"), ""],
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
];

const LISTS = [
  ["functions", _("Functions")],
  ["call-tree", _("Call Tree")],
  ["inverted", _("Inverted Tree")],
];

const SPANS = [
  ["", _("Everything")],
  ["5s", _("Last 5 s")],
  ["10s", _("Last 10 s")],
  ["30s", _("Last 30 s")],
  ["60s", _("Last 1 min")],
  ["300s", _("Last 5 min")],
];

const token = new URLSearchParams(location.search).get("token");
let state = new URLSearchParams(location.hash.slice(1));
let functionLimit = PAGE_ROWS;

/** The update of a recording that all requests are about, or 0. */
let update = 0;

/** Until when the pointer is in the middle of a click, under which nothing may be replaced. */
let clickEnd = 0;

/** The boxes from a root down to the one that fills the width.
 * @type {{row: Row, index: number}[]} */
let zoom = [];

/** What each box and row stands for. @type {WeakMap<Element, Row>} */
const subjects = new WeakMap();

/** How each row of a table is known in a later update, and what opens or closes it.
 * @type {WeakMap<Element, {key: string, toggle: () => Promise<void>}>} */
const handles = new WeakMap();

/** Each module's colour, from the heaviest on. @type {Map<string, number>} */
const hues = new Map();

/* --- Elements and numbers --- */

/** @param {string} selector @returns {HTMLElement} */
const find = (selector) => document.querySelector(selector);

/** @param {string} tag @param {object} properties @param {...(Node | string)} children */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {number} time in milliseconds */
const sleep = (time) => new Promise((wake) => setTimeout(wake, time));

/** @param {string} template @param {string} text */
const fill = (template, text) => template.replace("%s", () => text);

/** @param {number} value @param {number} digits */
const spellNumber = (value, digits = 0) =>
  value.toLocaleString(undefined, {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    roundingMode: "halfEven", // as in the window
  });

/** @param {number} weight @param {number} whole */
const spellShare = (weight, whole) => `${spellNumber(whole ? (100 * weight) / whole : 0, 1)}%`;

/** A column has one unit, which its largest value picks.
 * @param {number} weight @param {string} unit @param {number} largest */
function spellWeight(weight, unit, largest = weight) {
  if (unit === "millionths") return (weight / 1e6).toLocaleString(undefined, { maximumFractionDigits: 6 });
  const names = { ns: ["ns", "µs", "ms", "s"], bytes: ["B", "kB", "MB", "GB"] }[unit];
  if (!names) return spellNumber(weight);
  let step = 0;
  while (step + 1 < names.length && largest >= 10 * 1000 ** (step + 1)) step++;
  const digits = step > 0 && largest < 100 * 1000 ** step ? 1 : 0;
  return `${spellNumber(weight / 1000 ** step, digits)} ${names[step]}`;
}

/** @param {Row} row */
function getHue(row) {
  if (row.module === null) return "hue-none";
  if (!hues.has(row.module)) hues.set(row.module, hues.size % 6);
  return `hue-${hues.get(row.module)}`;
}

/** @param {Row} row */
const getLabel = (row) => row.label ?? row.function;

/** As the option `function` takes it. @param {Row} row */
const getName = (row) => (row.module === null ? getLabel(row) : `${row.module}!${getLabel(row)}`);

/** @param {Row} row */
function isMatch(row) {
  const search = state.get("search");
  return Boolean(search) && getLabel(row).toLowerCase().includes(search.toLowerCase());
}

/* --- Requests --- */

/** @param {string} route @param {Options} options @param {AbortSignal} [signal] */
async function request(route, options, signal) {
  const query = new URLSearchParams(update && route !== "live" ? { ...options, update } : options);
  const response = await fetch(`api/${route}?${query}`, {
    headers: { Authorization: `Bearer ${token}` },
    signal,
  }).catch((error) => {
    throw signal?.aborted ? error : new Error(_("The server does not answer."));
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  const notes = response.headers.get("Hotloupe-Note");
  answer.notes ??= notes ? notes.split(", ").map(decodeURIComponent) : [];
  answer.count = Number(response.headers.get("Hotloupe-Rows"));
  return answer;
}

/** A view's table under the filter.
 * @param {string} view @param {Options} options @param {AbortSignal} [signal]
 * @returns {Promise<Table>} */
function ask(view, options, signal) {
  const keys = ["metric", ...FILTERS.map(([key]) => key)].filter((key) => state.has(key));
  const filter = Object.fromEntries(keys.map((key) => [key, state.get(key)]));
  return request(view, { ...filter, ...options }, signal);
}

/** @param {?Error} error */
function showError(error) {
  find("#error").hidden = !error;
  find("#error").textContent = error?.message ?? "";
}

/** @param {ParentNode} parent */
const listLines = (parent) => [...parent.querySelectorAll("tr[tabindex]")];

/** Opens and closes the rows of a new table as they are in the pane.
 * @param {HTMLElement} pane @param {HTMLElement} table @param {AbortSignal} signal */
async function openLike(pane, table, signal) {
  const states = new Map(listLines(pane).map((line) => [handles.get(line).key, line.ariaExpanded]));
  for (const body of table.tBodies ?? []) {
    for (let line = body.firstElementChild; line; line = line.nextElementSibling) {
      const wanted = states.get(handles.get(line)?.key);
      if (wanted && line.ariaExpanded !== wanted) await handles.get(line).toggle();
      signal.throwIfAborted();
    }
  }
}

/** Returns a function that fills a pane anew, and drops the answer that it was still waiting for.
 * For an update, the rows that are open and the focus stay as they are.
 * @param {string} id
 * @param {(signal: AbortSignal) => Promise<{content: Node[], status: string}>} build */
function makePane(id, build) {
  const pane = find(`#${id}`);
  let running = new AbortController();
  return async ({ isUpdate = false } = {}) => {
    running.abort();
    const { signal } = (running = new AbortController());
    if (!isUpdate) pane.ariaBusy = "true";
    try {
      const { content, status } = await build(signal);
      if (isUpdate) {
        while (performance.now() < clickEnd) await sleep(DOUBLE_CLICK_MS / 4);
        await openLike(pane, content[0], signal);
      }
      signal.throwIfAborted();
      const focused = isUpdate && pane.contains(document.activeElement) && handles.get(document.activeElement);
      pane.querySelector(".content").replaceChildren(...content);
      const successor = focused ? listLines(pane).find((line) => handles.get(line).key === focused.key) : null;
      successor?.focus({ preventScroll: true });
      pane.querySelector(".status").textContent = status;
      pane.classList.remove("stale");
      markRows();
    } catch (error) {
      if (signal.aborted) return;
      pane.classList.add("stale");
      showError(error);
    }
    pane.ariaBusy = "false";
  };
}

/** @param {string} text */
const sayEmpty = (text) => ({ content: [make("p", { className: "empty" }, text)], status: "" });

/* --- Selection and search --- */

function markRows() {
  for (const element of document.querySelectorAll(".box, tr[tabindex]")) {
    const row = subjects.get(element);
    if (!row) continue;
    element.classList.toggle("selected", getName(row) === state.get("function"));
    (element.querySelector(".name") ?? element).classList.toggle("match", isMatch(row));
  }
}

/** @param {string} key @param {string} value */
function remember(key, value) {
  if (value) state.set(key, value);
  else state.delete(key);
  history.replaceState(null, "", `#${state}`);
}

/** @param {Row} row */
function select(row) {
  remember("function", getName(row));
  markRows();
  showCallers();
}

/* --- Tables --- */

/** @typedef {{table: Table, columns: string[], largest: Record<string, number>,
 *             open: ?(path: number[]) => Promise<Table>}} Sheet */

/** @param {Sheet} sheet @param {Row} row @param {string} key */
function makeWeightCells(sheet, row, key) {
  const bar = make("i", { className: "bar" });
  bar.style.width = `${(36 * row[key]) / sheet.largest[key]}px`;
  const share = make("span", {}, spellShare(row[key], sheet.table.total));
  return [
    make("td", { className: "number" }, spellWeight(row[key], sheet.table.unit, sheet.table.total)),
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
    const below = await sheet.open(path);
    line.after(makeLines(sheet, below.rows, path, handles.get(line).key));
    line.ariaExpanded = "true";
    markRows();
  } catch (error) {
    showError(error);
  }
  line.ariaBusy = "false";
}

/** @param {Sheet} sheet @param {Row} row @param {number[]} path @param {string} key */
function makeLine(sheet, row, path, key) {
  const name = make("td", { className: "name" });
  if (sheet.open) {
    const twist = name.appendChild(make("i", { className: "twist" }));
    twist.style.marginLeft = `${12 * (path.length - 1)}px`;
  }
  name.append(make("i", { className: `swatch ${getHue(row)}` }), make("span", {}, getLabel(row)),
    make("small", {}, row.module ?? ""));
  const weights = sheet.columns.flatMap((column) => makeWeightCells(sheet, row, column));
  const line = make("tr", { tabIndex: 0, ariaLevel: path.length }, ...weights, name);
  if (row.children || row.expandable) line.ariaExpanded = String(Boolean(row.children));
  subjects.set(line, row);
  handles.set(line, { key, toggle: () => toggle(sheet, line, path) });
  line.onclick = ({ target }) => (target.matches(".twist") ? toggle(sheet, line, path) : select(row));
  line.onkeydown = (event) => {
    if (event.key === "Enter") select(row);
    else if (event.key === "ArrowDown") line.nextElementSibling?.focus();
    else if (event.key === "ArrowUp") line.previousElementSibling?.focus();
    else if (event.key === (line.ariaExpanded === "true" ? "ArrowLeft" : "ArrowRight"))
      toggle(sheet, line, path);
    else return;
    event.preventDefault();
  };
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

/** @param {Table} table @param {[string, string][]} weights the key and title of each
 * @param {Sheet["open"]} open @param {[string, string][]} roles the same for each section */
function makeTable(table, weights, open, roles = []) {
  const columns = weights.map(([key]) => key);
  const findLargest = (key) => table.rows.reduce((most, row) => Math.max(most, row[key]), 1);
  const largest = Object.fromEntries(columns.map((key) => [key, findLargest(open ? "total" : key)]));
  const sheet = { table, columns, largest, open };
  const titles = weights.flatMap(([, title]) => [
    make("th", { className: "number" }, title),
    make("th", { className: "share" }),
  ]);
  const head = make("tr", {}, ...titles, make("th", {}, _("Function")));
  const sections = roles.map(([role, title]) =>
    make("tbody", {}, make("tr", {}, make("th", { colSpan: head.cells.length }, title)),
      makeLines(sheet, table.rows, [], role, (row) => row.role === role)));
  const bodies = roles.length ? sections : [make("tbody", {}, makeLines(sheet, table.rows, [], ""))];
  return make("table", { role: open ? "treegrid" : "grid" }, make("thead", {}, head), ...bodies);
}

/** @param {AbortSignal} signal */
async function listFunctions(signal) {
  const search = state.get("search") ?? "";
  const table = await ask("functions", { limit: functionLimit, search }, signal);
  if (!table.count) return sayEmpty(search ? _("No function matches") : _("No samples"));
  const content = [makeTable(table, [["self", _("Self")], ["total", _("Total")]], null)];
  if (table.count > table.rows.length) {
    const onclick = () => {
      functionLimit *= 5;
      showList();
    };
    content.push(make("button", { className: "more", onclick }, _("Show More")));
  }
  return { content, status: fill(_("Functions: %s"), spellNumber(table.count)) };
}

const showList = makePane("lists", async (signal) => {
  const list = state.get("list") ?? "functions";
  for (const tab of find("nav").children) tab.ariaPressed = String(tab.value === list);
  if (list === "functions") return listFunctions(signal);
  const invert = list === "inverted";
  const table = await ask("call-tree", { invert }, signal);
  if (!table.count) return sayEmpty(_("No samples"));
  const weights = invert ? [["total", _("Self")]] : [["total", _("Total")], ["self", _("Self")]];
  const open = (path) => ask("call-tree", { invert, under: path.join(".") });
  return { content: [makeTable(table, weights, open)], status: "" };
});

const showCallers = makePane("callers", async (signal) => {
  const name = state.get("function");
  if (!name) return sayEmpty(_("Select a function to see its callers and callees."));
  const table = await ask("callers", { function: name }, signal);
  if (!table.count) return { ...sayEmpty(_("It has no callers or callees here.")), status: name };
  const open = (path) => ask("callers", { function: name, under: path.join(".") });
  const roles = [["caller", _("Callers")], ["callee", _("Callees")]];
  return { content: [makeTable(table, [["total", _("Total")]], open, roles)], status: name };
});

/* --- The flame graph --- */

/** @param {Table} table @param {number} width in pixels */
function makeFlames(table, width) {
  const flames = make("div", { className: "flames" });
  const whole = zoom.at(-1)?.row.total ?? table.total;
  const drawnUpdate = update;
  let levels = 0;

  /** @param {Row} row @param {typeof zoom} path @param {number} start @param {number} weight */
  const addBox = (row, path, start, weight) => {
    const figures = `${spellWeight(row.total, table.unit)} · ${spellShare(row.total, table.total)}`;
    const box = make("div", {
      className: `box ${path.length < zoom.length ? "above" : getHue(row)}`,
      title: [getLabel(row), row.module, figures].filter(Boolean).join("\n"),
      textContent: (width * weight) / whole < LEAST_LABEL_WIDTH ? "" : getLabel(row),
      onclick: () => path.length && select(row),
      ondblclick: () => {
        zoom = path;
        zoomUpdate = drawnUpdate;
        showFlames();
      },
    });
    box.style.left = `${(100 * start) / whole}%`;
    box.style.width = `${(100 * weight) / whole}%`;
    box.style.top = `${BOX_PITCH * path.length}px`;
    if (path.length) subjects.set(box, row);
    levels = Math.max(levels, path.length + 1);
    flames.append(box);
  };

  /** @param {Row[]} rows @param {typeof zoom} above @param {number} start */
  const addRows = (rows, above, start) =>
    rows.forEach((row, index) => {
      const path = [...above, { row, index }];
      addBox(row, path, start, row.total);
      addRows(row.children ?? [], path, start);
      start += row.total;
    });

  addBox({ function: _("All samples"), module: null, total: table.total }, [], 0, whole);
  zoom.forEach(({ row }, level) => addBox(row, zoom.slice(0, level + 1), 0, whole));
  addRows(table.rows, zoom, 0);
  flames.style.height = `${BOX_PITCH * levels}px`;
  flames.onmousedown = (event) => event.detail > 1 && event.preventDefault();
  return flames;
}

/** @param {Table} table */
function showOverview(table) {
  find("#summary").textContent = spellWeight(table.total, table.unit);
  find("#metric").value = table.metric;
  const notes = table.notes.slice(find("#steps").hidden ? 0 : 1); /* the first repeats that line */
  find("#notes").hidden = notes.length === 0;
  find("#notes summary").textContent =
    notes.length === 1 ? notes[0].split(". ")[0] : fill(_("Notes: %s"), notes.length);
  find("#notes ul").replaceChildren(...notes.map((note) => make("li", {}, note)));
}

let lastTotal = 0;

/** The update in which the boxes of the zoom have their places. */
let zoomUpdate = 0;

/** Finds those boxes again by their names, as far as they are still there.
 * @param {AbortSignal} signal */
async function findZoom(signal) {
  const found = [];
  let table = null;
  for (const { row } of zoom) {
    table = await ask("call-tree", { under: found.map(({ index }) => index).join("."), depth: 1 }, signal);
    const index = table.rows.findIndex((each) => getName(each) === getName(row));
    if (index < 0) break;
    found.push({ row: table.rows[index], index });
  }
  signal.throwIfAborted();
  zoom = found;
  zoomUpdate = update;
  lastTotal = table?.total ?? lastTotal;
}

const showFlames = makePane("flame-graph", async (signal) => {
  if (zoomUpdate !== update) await findZoom(signal);
  const width = find("#flame-graph").clientWidth;
  const zoomedShare = zoom.length ? zoom.at(-1).row.total / lastTotal : 1;
  const table = await ask("call-tree", {
    under: zoom.map(({ index }) => index).join("."),
    depth: FLAME_LEVELS,
    "min-percent": Math.min(100, (200 * zoomedShare) / width), /* two pixels */
  }, signal);
  lastTotal = table.total;
  showOverview(table);
  if (!table.total) return sayEmpty(_("No samples"));
  return { content: [makeFlames(table, width)], status: _("Click to select, double-click to zoom") };
});

/* --- Controls --- */

function showAll() {
  zoom = [];
  functionLimit = PAGE_ROWS;
  showError(null);
  showFlames();
  showList();
  showCallers();
}

function showState() {
  state = new URLSearchParams(location.hash.slice(1));
  for (const input of document.querySelectorAll("input")) {
    if (input.type === "checkbox") input.checked = state.has(input.name);
    else input.value = state.get(input.name) ?? "";
  }
  showAll();
}

/** @param {Event & {target: HTMLInputElement}} event */
function changeFilter({ target }) {
  remember(target.name, target.type === "checkbox" ? (target.checked ? "true" : "") : target.value);
  showAll();
}

async function showInfo() {
  const { metrics, server_steps: steps } = await request("info", { limit: 1 });
  Object.assign(find("#steps"), { textContent: steps ?? "", hidden: !steps });
  const listed = [...find("#metric").options].map(({ value }) => value);
  const more = metrics.filter(({ name }) => !listed.includes(name));
  find("#metric").append(...more.map(({ name }) => make("option", { value: name }, name)));
}

async function showTrace() {
  await showInfo();
  (await request("functions", { limit: PAGE_ROWS })).rows.forEach(getHue);
  window.onhashchange = showState;
  showState();
}

/* --- A recording that is under way --- */

/** @param {{name: string, time: number, size: number, is_behind: boolean, is_saved: boolean}} status */
function showRecording(status) {
  const seconds = Math.floor(status.time / 1e9);
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  find("#live").hidden = status.is_saved;
  find("#live .figures").textContent = `${clock} · ${spellWeight(status.size, "bytes")}`;
  find("#live .behind").hidden = !status.is_behind;
  if (status.name) find("h1").textContent = document.title = status.name;
}

/** @param {number} number */
async function showUpdate(number) {
  const isFirst = !update;
  update = number;
  if (isFirst) return showTrace();
  showError(null);
  await showInfo();
  await Promise.all([showFlames, showList, showCallers].map((show) => show({ isUpdate: true })));
}

/** A page that is paused or out of sight asks for no update, so the server makes none. */
async function followRecording() {
  const [pause, last] = [find("#pause"), find("#last")];
  find("#live strong").textContent = _("Recording");
  find("#live .behind").textContent = _("Unwinding is falling behind");
  Object.assign(pause, { textContent: _("Pause"), title: _("Pause the display. The recording goes on.") });
  pause.onclick = () => (pause.ariaPressed = String(pause.ariaPressed !== "true"));
  last.append(...SPANS.map(([value, title]) => make("option", { value }, title)));
  Object.assign(last, { ariaLabel: _("Show"), value: state.get("last") ?? "" });
  last.onchange = () => remember("last", last.value);
  find("main").onpointerdown = () => (clickEnd = Infinity);
  window.onpointerup = window.onpointercancel = window.oncontextmenu = () => {
    clickEnd = performance.now() + DOUBLE_CLICK_MS;
  };

  for (let shownSpan = last.value, isSaved = false; !isSaved; ) {
    const interval = sleep(UPDATE_MS);
    const span = last.value;
    const rests = (pause.ariaPressed === "true" || document.hidden) && span === shownSpan && update;
    try {
      const status = await request("live", rests ? { update } : span ? { last: span } : {});
      showRecording(status);
      if (status.update !== update) await showUpdate(status.update);
      [shownSpan, isSaved] = [span, status.is_saved];
    } catch (error) {
      showError(error);
    }
    await interval;
  }
}

async function start() {
  find("h1").textContent = document.title;
  find("#flame-graph h2").textContent = _("Flame Graph");
  find("#callers h2").textContent = _("Callers and Callees");
  Object.assign(find("#metric"), { ariaLabel: _("Metric"), onchange: changeFilter });
  Object.assign(find("#search"), { ariaLabel: _("Search"), placeholder: _("Search") });
  find("#search").oninput = ({ target }) => {
    remember("search", target.value);
    markRows();
    if (!state.has("list")) showList();
  };
  for (const [name, title, example] of FILTERS) {
    const input = make("input", { name, onchange: changeFilter, spellcheck: false, autocomplete: "off" });
    Object.assign(input, example === null ? { type: "checkbox" } : { placeholder: example });
    find("#filters").append(
      example === null ? make("label", { className: "switch" }, input, title) : make("label", {}, title, input));
  }
  for (const [value, title] of LISTS) {
    const onclick = () => {
      remember("list", value === "functions" ? "" : value);
      showList();
    };
    find("nav").append(make("button", { value, onclick }, title));
  }
  if (find("meta[name=live]")) await followRecording();
  else await showTrace();
}

start().catch(showError);
