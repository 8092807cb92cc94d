/* The head of the page: which trace it is, its totals and notes, and in a folder the list of all. */
import { _, fill, find, findInput, make } from "./dom.js";
import { report } from "./embedded.js";
import { ask, changeFilter, nameBoxes, suggestTasks } from "./filters.js";
import { addKeys } from "./keys.js";
import { spellWeight } from "./numbers.js";
import { request } from "./requests.js";
import { getHue, hues } from "./selection.js";
import { choose, getChoice, listChoices, pageKind, trace } from "./state.js";
import { PAGE_ROWS, findView, loadViews } from "./views.js";

/** @import {Table} from "./state.js" */

const folderName = document.title;

/** What may grow while a trace is recorded. */
export async function loadInfo() {
  /** @type {{metrics: {name: string}[], duration: number, server_steps?: string, notes: {message: string}[]}} */
  const { metrics, duration, server_steps: steps, notes } = await request("info", { limit: 1 });
  const threads = findView("timeline") && !report ? (await request("timeline", {})).rows : [];
  Object.assign(trace, { duration, threads, notes: [steps, ...notes.map(({ message }) => message)] });
  Object.assign(find("#steps"), { textContent: steps ?? "", hidden: !steps });
  find("#duration").textContent = duration ? fill(_("in a trace of %s"), spellWeight(duration, "ns")) : "";
  const metric = findInput("#metric");
  const { value: chosen } = metric;
  if (metric.children.length !== metrics.length) {
    metric.replaceChildren(...metrics.map(({ name }) => make("option", { value: name }, name)));
    metric.value = chosen;
  }
  suggestTasks();
}

export async function loadTrace() {
  find("#metric").replaceChildren();
  await loadViews();
  await loadInfo();
  hues.clear();
  (await request("functions", { limit: PAGE_ROWS })).rows.forEach(getHue);
}

/** The total and the notes under the filter. @param {AbortSignal} [signal] */
export async function showOverview(signal) {
  /** @type {Table} */
  const table = await ask("functions", { limit: 1 }, signal);
  find("#summary").textContent = spellWeight(table.total, table.unit);
  findInput("#metric").value = table.metric;
  const notes = table.notes.filter((note) => note !== find("#steps").textContent).map(nameBoxes);
  find("#notes").hidden = notes.length === 0;
  find("#notes summary").textContent =
    notes.length === 1 ? notes[0].split(". ")[0] : fill(_("Notes: %s"), String(notes.length));
  find("#notes ul").replaceChildren(...notes.map((note) => make("li", {}, note)));
}

/** No choice that was made for one trace holds for the next. @param {string} name */
function openTrace(name) {
  choose({ ...Object.fromEntries(listChoices().map(([key]) => [key, ""])), trace: name });
}

/** Shows the list, or with a trace open, offers the others as its baseline. */
export async function showFolder() {
  const chosen = getChoice("trace");
  document.title = chosen || folderName;
  find("h1").textContent = document.title;
  document.body.classList.toggle("choosing", !chosen);
  /** @type {{traces: {trace: string, size: number, modified: string}[]}} */
  const { traces } = await request("traces", {});
  const body = make("tbody", {});
  find("#baseline").replaceChildren(make("option", { value: "" }, _("No Baseline")));
  for (const { trace: name, size, modified } of traces) {
    body.append(make("tr", { tabIndex: body.firstChild ? -1 : 0, onclick: () => openTrace(name) },
      make("td", { className: "name", title: name }, name),
      make("td", { className: "number" }, spellWeight(size, "bytes")),
      make("td", {}, new Date(modified).toLocaleString())));
    if (name !== chosen) find("#baseline").append(make("option", { value: name }, name));
  }
  findInput("#baseline").value = getChoice("baseline");
  const head = make("tr", {}, make("th", {}, _("Trace")), make("th", { className: "number" }, _("Size")), make("th", {}, _("Modified")));
  find("#traces").replaceChildren(traces.length
    ? addKeys(make("table", { role: "grid" }, make("thead", {}, head), body))
    : make("p", { className: "empty" }, _("This folder holds no trace.")));
}

export function startTraces() {
  const [metric, baseline] = [findInput("#metric"), findInput("#baseline")];
  find("h1").textContent = document.title;
  Object.assign(metric, { ariaLabel: _("Metric"), onchange: () => changeFilter({ metric: metric.value }) });
  Object.assign(baseline, { ariaLabel: _("Baseline"), hidden: pageKind !== "folder" });
  baseline.onchange = () => changeFilter({ baseline: baseline.value, view: baseline.value && "compare", as: "" });
  Object.assign(find("#all-traces"), { textContent: _("All Traces"), hidden: pageKind !== "folder", onclick: () => openTrace("") });
  if (!report) return;
  Object.assign(find("#user-notes"), { textContent: report.user_notes, hidden: !report.user_notes });
  find("#about").hidden = false;
  find("#about summary").textContent = _("What this report leaves out");
  find("#about ul").append(...report.remarks.map((remark) => make("li", {}, remark)));
}
