/* Follows a recording that is under way. */
import { _, find, findInput, make, sleep } from "./dom.js";
import { spellWeight } from "./numbers.js";
import { DOUBLE_CLICK_MS, click, showError } from "./panes.js";
import { request } from "./requests.js";
import { choose, getChoice, trace } from "./state.js";

const UPDATE_MS = 1000;

const SPANS = [
  ["", _("Everything")],
  ["5s", _("Last 5 s")],
  ["10s", _("Last 10 s")],
  ["30s", _("Last 30 s")],
  ["60s", _("Last 1 min")],
  ["300s", _("Last 5 min")],
];

/** @param {{name: string, time: number, size: number, is_behind: boolean, is_saved: boolean}} status */
function showRecording(status) {
  const seconds = Math.floor(status.time / 1e9);
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  find("#live").hidden = status.is_saved;
  find("#live .figures").textContent = `${clock} · ${spellWeight(status.size, "bytes")}`;
  find("#live .behind").hidden = !status.is_behind;
  document.title = status.name || document.title;
  find("h1").textContent = document.title;
}

function startLiveControls() {
  const [pause, last] = [find("#pause"), findInput("#last")];
  find("#live strong").textContent = _("Recording");
  find("#live .behind").textContent = _("Unwinding is falling behind");
  Object.assign(pause, { textContent: _("Pause"), title: _("Pause the display. The recording goes on.") });
  pause.onclick = () => (pause.ariaPressed = String(pause.ariaPressed !== "true"));
  last.append(...SPANS.map(([value, title]) => make("option", { value }, title)));
  Object.assign(last, { ariaLabel: _("Show"), value: getChoice("last") });
  last.onchange = () => choose({ last: last.value }, { isStep: false });
  find("main").onpointerdown = () => (click.end = Infinity);
  for (const type of ["pointerup", "pointercancel", "contextmenu"])
    window.addEventListener(type, () => (click.end = performance.now() + DOUBLE_CLICK_MS));
}

/** A page that is paused or out of sight asks for no update, so the server makes none.
 * @param {() => Promise<void>} showUpdate */
export async function followRecording(showUpdate) {
  startLiveControls();
  for (let shownSpan = findInput("#last").value, isSaved = false; !isSaved; ) {
    const interval = sleep(UPDATE_MS);
    const span = findInput("#last").value;
    const { update } = trace;
    const rests = (find("#pause").ariaPressed === "true" || document.hidden) && span === shownSpan && update;
    try {
      const status = await request("live", rests ? { update } : span ? { last: span } : {});
      showRecording(status);
      trace.update = status.update;
      if (status.update !== update) await showUpdate();
      [shownSpan, isSaved] = [span, status.is_saved];
      showError("recording", null);
    } catch (error) {
      showError("recording", error);
    }
    await interval;
  }
}
