/* Asks the server, through the routes that scripts use, and notices when it goes and comes back. */
import { _, sleep } from "./dom.js";
import { answerFromReport, report } from "./embedded.js";
import { getChoice, trace } from "./state.js";

/** @import {Options} from "./state.js" */

const RETRY_MS = 1000;
const token = new URLSearchParams(location.search).get("token");

/** It gets the event "back". */
export const server = new EventTarget();
let isAwaited = false;

/** @param {string} path @param {AbortSignal} [signal] */
const fetchWithToken = (path, signal) => fetch(path, { headers: { Authorization: `Bearer ${token}` }, signal });

async function awaitServer() {
  if (isAwaited) return;
  isAwaited = true;
  do await sleep(RETRY_MS);
  while (!(await fetchWithToken("api/help").catch(() => false)));
  isAwaited = false;
  server.dispatchEvent(new Event("back"));
}

/** @param {string} route @param {Options} options @param {AbortSignal} [signal] */
async function fetchRoute(route, options, signal) {
  const query = new URLSearchParams(Object.entries(options).map(([key, value]) => [key, String(value)]));
  if (trace.update && route !== "live") query.set("update", String(trace.update));
  if (getChoice("trace")) query.set("trace", getChoice("trace"));
  const response = await fetchWithToken(`api/${route}?${query}`, signal).catch((error) => {
    if (signal?.aborted) throw error;
    awaitServer();
    throw new Error(_("The server does not answer."));
  });
  if (response.status === 401)
    throw new Error(_("The server has been started anew. Open the address that it printed."));
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/** @param {string} route @param {Options} options @param {AbortSignal} [signal] @returns {Promise<any>} */
export async function request(route, options, signal) {
  if (report) return answerFromReport(route, options);
  const response = await fetchRoute(route, options, signal);
  const answer = await response.json();
  answer.notes ??= response.headers.get("Hotloupe-Note")?.split(", ").map(decodeURIComponent) ?? [];
  answer.count = Number(response.headers.get("Hotloupe-Rows"));
  return answer;
}

/** Returns it as a data URL, since an image's own request could not carry the token.
 * @param {string} route @param {Options} options @param {AbortSignal} signal @returns {Promise<string>} */
export async function requestPicture(route, options, signal) {
  const picture = await (await fetchRoute(route, options, signal)).blob();
  return new Promise((deliver, fail) => {
    const reader = new FileReader();
    reader.onload = () => deliver(String(reader.result));
    reader.onerror = () => fail(reader.error);
    reader.readAsDataURL(picture);
  });
}
