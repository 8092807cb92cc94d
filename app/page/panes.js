/* Fills each pane anew when a choice that it depends on changes, and shows what went wrong. */
import { _, find, findAll, make, makeButton, sleep } from "./dom.js";
import { clearFilters, countFilters, nameBoxes } from "./filters.js";
import { markRows, revealMarked } from "./selection.js";
import { choose, getChoice, trace } from "./state.js";

/** @typedef {{content: HTMLElement[], status?: string, onShown?: () => void}} Filling */

export const DOUBLE_CLICK_MS = 400;

/** Until when the pointer is in the middle of a click, under which no update may replace anything. */
export const click = { end: 0 };

/** How each row of a table is known in a later update, and what opens or closes it.
 * @type {WeakMap<Element, {key: string, toggle: () => Promise<void>}>} */
export const handles = new WeakMap();

/** By who ran into them. @type {Map<string, string>} */
const errors = new Map();

/** @param {string} source @param {unknown} error or null once it is over */
export function showError(source, error) {
  if (error) errors.set(source, nameBoxes(/** @type {Error} */ (error).message));
  else errors.delete(source);
  find("#error").hidden = errors.size === 0;
  find("#error").textContent = [...new Set(errors.values())].join(" ");
}

/** Says why there is nothing, with the notes that the whole trace does not have.
 * @param {string} text @param {{notes: string[], absence?: string}} answer @returns {Filling} */
export function sayEmpty(text, answer = { notes: [] }) {
  const causes = answer.notes.filter((note) => !trace.notes.includes(note));
  const box = make("div", { className: "empty" }, make("p", {}, answer.absence ?? text),
    ...causes.map((cause) => make("p", { className: "cause" }, nameBoxes(cause))));
  if (causes.length && countFilters()) box.append(makeButton(_("Clear Filters"), clearFilters, "framed"));
  return { content: [box] };
}

/** @param {ParentNode} parent */
export const listLines = (parent) => findAll("tr[tabindex]", parent);

/** Opens and closes the rows of a new table as they are in the pane.
 * @param {HTMLElement} pane @param {HTMLElement} table @param {AbortSignal} signal */
async function openLike(pane, table, signal) {
  const states = new Map(listLines(pane).map((line) => [handles.get(line)?.key, line.ariaExpanded]));
  for (const body of findAll("tbody", table)) {
    for (let line = body.firstElementChild; line; line = line.nextElementSibling) {
      const wanted = states.get(handles.get(line)?.key);
      if (wanted && line.ariaExpanded !== wanted) await handles.get(line).toggle();
      signal.throwIfAborted();
    }
  }
}

export class Pane {
  #running = new AbortController();
  /** @type {?string} */ #shownKey = null;

  /** @param {string} id @param {() => unknown[]} listInputs the choices that its content depends on
   * @param {(signal: AbortSignal) => Promise<Filling>} build */
  constructor(id, listInputs, build) {
    this.element = find(`#${id}`);
    this.content = find(`#${id} .content`);
    this.listInputs = listInputs;
    this.build = build;
  }

  /** @param {string} key the choice that the tabs make @param {string[][]} tabs each one's value and title */
  addTabs(key, tabs) {
    this.element.querySelector("nav").append(...tabs.map(([value, title]) =>
      make("button", { value, onclick: () => choose({ [key]: value }) }, title)));
  }

  /** @param {string} value */
  showTab(value) {
    for (const tab of findAll("nav button", this.element)) tab.ariaPressed = String(tab.getAttribute("value") === value);
  }

  /** Returns whether it is filled anew. */
  refresh() {
    const isDue = JSON.stringify(this.listInputs()) !== this.#shownKey;
    if (isDue) this.show();
    return isDue;
  }

  /** Drops the answer that it was still waiting for. If it keeps its place, the rows that are open,
   * the focus and the scroll position stay as they are. */
  async show({ keepsPlace = false } = {}) {
    this.#shownKey = JSON.stringify(this.listInputs());
    this.#running.abort();
    this.#running = new AbortController();
    const { signal } = this.#running;
    if (!keepsPlace) this.element.ariaBusy = "true";
    try {
      const filling = await this.build(signal);
      if (keepsPlace) {
        while (performance.now() < click.end) await sleep(DOUBLE_CLICK_MS / 4);
        await openLike(this.element, filling.content[0], signal);
      }
      signal.throwIfAborted();
      this.#fill(filling, keepsPlace);
      showError(this.element.id, null);
    } catch (error) {
      if (signal.aborted) return;
      this.element.classList.add("stale");
      showError(this.element.id, error);
    }
    this.element.ariaBusy = "false";
  }

  /** @param {Filling} filling @param {boolean} keepsPlace */
  #fill({ content, status = "", onShown }, keepsPlace) {
    const hadFocus = this.content.contains(document.activeElement);
    const focusedKey = keepsPlace && handles.get(document.activeElement)?.key;
    const place = keepsPlace ? [this.content.scrollLeft, this.content.scrollTop] : [0, 0];
    this.content.replaceChildren(...content);
    this.content.scrollTo(place[0], place[1]);
    Object.assign(this.element.querySelector(".status"), { textContent: status, title: status });
    this.element.classList.remove("stale");
    markRows(this.content);

    const lines = listLines(this.content);
    const entry = lines.find((line) => handles.get(line)?.key === focusedKey) ??
      lines.find((line) => line.matches(".selected")) ?? lines[0];
    if (entry) entry.tabIndex = 0;
    if (hadFocus) (entry ?? this.content).focus({ preventScroll: true });
    if (keepsPlace) return;
    if (onShown) onShown();
    else revealMarked(this.content, getChoice("search") ? "match" : "selected");
  }
}
