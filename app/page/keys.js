/* The keyboard in a table, which is one stop for Tab. */
import { findAll } from "./dom.js";
import { handles, listLines } from "./panes.js";

/** @param {HTMLElement} line @param {HTMLElement[]} lines @param {string} key
 * @returns {?HTMLElement | undefined} the row to go to, null to stay, or undefined for another key */
function useKey(line, lines, key) {
  const index = lines.indexOf(line);
  const page = Math.max(1, Math.floor(line.closest(".content").clientHeight / line.offsetHeight) - 2);
  /** @type {Record<string, number>} */
  const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
  if (key in moves) return lines[Math.max(0, Math.min(lines.length - 1, index + moves[key]))];
  if (key === "Enter") line.click();
  else if (key === "ArrowLeft" && line.ariaExpanded !== "true")
    return lines.slice(0, index).findLast((above) => Number(above.ariaLevel) < Number(line.ariaLevel)) ?? null;
  else if (key === "ArrowRight" && line.ariaExpanded === "true") return lines[index + 1] ?? null;
  else if (key === "ArrowLeft" || key === "ArrowRight") handles.get(line)?.toggle();
  else return undefined;
  return null;
}

/** Its rows must have a `tabIndex` of -1. @param {HTMLElement} table */
export function addKeys(table) {
  table.addEventListener("focusin", ({ target }) => {
    for (const line of findAll("tr[tabindex='0']", table)) line.tabIndex = -1;
    /** @type {HTMLElement} */ (target).tabIndex = 0;
  });
  table.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const next = useKey(/** @type {HTMLElement} */ (event.target), listLines(table), event.key);
    if (next !== undefined) event.preventDefault();
    next?.focus();
  };
  return table;
}
