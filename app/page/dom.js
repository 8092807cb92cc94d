/* Making and finding elements. Text from a trace goes into text nodes and properties, never into
 * markup. */

/** Marks a string, as in C. It is translated when the page is put together.
 * @param {string} text */
export const _ = (text) => text;

/** @param {string} selector @returns {HTMLElement} */
export const find = (selector) => document.querySelector(selector);

/** @param {string} selector @param {ParentNode} parent @returns {HTMLElement[]} */
export const findAll = (selector, parent = document) =>
  /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/** @param {string} selector */
export const findInput = (selector) => /** @type {HTMLInputElement} */ (find(selector));

/** @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children @returns {HTMLElementTagNameMap[Tag]} */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} title @param {() => void} onclick */
export const makeButton = (title, onclick, className = "plain") => make("button", { className, onclick }, title);

/** @param {number} time in milliseconds */
export const sleep = (time) => new Promise((wake) => setTimeout(wake, time));

/** @param {string} template @param {...string} texts one for each %s */
export const fill = (template, ...texts) => template.replace(/%s/g, () => texts.shift());

/** Scrolls an element's own pane, and not the page, if it is out of sight there.
 * @param {?HTMLElement} element */
export function reveal(element) {
  const content = element?.closest(".content");
  if (!content) return;
  const [inner, outer] = [element.getBoundingClientRect(), content.getBoundingClientRect()];
  const heading = content.querySelector("thead")?.clientHeight ?? 0;
  if (inner.top < outer.top + heading || inner.bottom > outer.top + content.clientHeight)
    content.scrollTop += inner.top - outer.top - Math.max(heading, content.clientHeight / 3);
}
