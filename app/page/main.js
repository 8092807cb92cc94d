/* Starts the page, and keeps its parts in step with the user's choices. */
import { _, find, findInput } from "./dom.js";
import { report } from "./embedded.js";
import { getFilterKey, startFilters } from "./filters.js";
import { detailPane, listPane, revealSelectedRow, startLists } from "./lists.js";
import { followRecording } from "./live.js";
import { showError } from "./panes.js";
import { server } from "./requests.js";
import { markRows, revealMarked } from "./selection.js";
import { choose, getChoice, onChoice, pageKind, trace } from "./state.js";
import { loadInfo, loadTrace, showFolder, showOverview, startTraces } from "./traces.js";
import { startViews, upperPane } from "./views.js";

const panes = [upperPane, listPane, detailPane];

/** The choices that the page is in step with. The trace is null until it is loaded.
 * @type {Record<string, ?string>} */
const shown = { trace: null, filter: "", function: "", search: "" };
let overview = new AbortController();
let loading = Promise.resolve();

async function refreshOverview() {
  overview.abort();
  overview = new AbortController();
  const { signal } = overview;
  shown.filter = getFilterKey();
  find("#notes").ariaBusy = "true";
  await showOverview(signal).catch(() => false); /* the panes ask the same, and tell what is wrong */
  if (!signal.aborted) find("#notes").ariaBusy = "false";
}

function refreshPanes() {
  if (shown.filter !== getFilterKey()) refreshOverview();
  findInput("#baseline").value = getChoice("baseline");
  if (findInput("#search").value !== getChoice("search")) findInput("#search").value = getChoice("search");
  const [isNewSelection, isNewSearch] = [shown.function !== getChoice("function"), shown.search !== getChoice("search")];
  Object.assign(shown, { function: getChoice("function"), search: getChoice("search") });
  for (const pane of panes.filter((each) => !each.refresh())) {
    markRows(pane.content);
    if (isNewSearch) revealMarked(pane.content, "match");
    else if (isNewSelection && pane === listPane) revealSelectedRow();
    else if (isNewSelection) revealMarked(pane.content, "selected");
  }
}

async function load() {
  const name = getChoice("trace");
  if (name === shown.trace) return;
  shown.trace = null;
  document.body.ariaBusy = "true";
  try {
    showError("trace", null);
    if (pageKind === "folder") await showFolder();
    if (pageKind !== "folder" || name) await loadTrace();
    shown.trace = name;
    refresh();
  } catch (error) {
    showError("trace", error);
  }
  document.body.classList.toggle("failed", shown.trace === null);
  document.body.ariaBusy = "false";
}

function refresh() {
  if (pageKind === "recording" && !trace.update) return;
  if (getChoice("trace") !== shown.trace) loading = loading.then(load);
  else if (pageKind !== "folder" || shown.trace) refreshPanes();
  else panes.forEach((pane) => showError(pane.element.id, null));
}

async function showUpdate() {
  if (shown.trace === null) return load();
  await loadInfo();
  await Promise.all([showOverview(), ...panes.map((pane) => pane.show({ keepsPlace: true }))]);
}

startTraces();
startFilters();
startViews();
startLists();
Object.assign(find("#search"), { ariaLabel: _("Search"), placeholder: _("Search") });
find("#search").oninput = () => choose({ search: findInput("#search").value }, { isStep: false });
if (report && !location.hash) choose({ function: Object.keys(report.source)[0] ?? "" }, { isStep: false });
onChoice(refresh);
server.addEventListener("back", () => {
  showError("row", null);
  shown.filter = "";
  panes.filter((pane) => pane.element.matches(".stale")).forEach((pane) => pane.show());
  refresh();
});
if (pageKind === "recording") followRecording(showUpdate);
else refresh();
