// What is kept in the browser. A key is a list of strings, such as ["work", exercise, file].
// Its entry is { format, value }, under the course's path, since courses may share a host.

import { notify } from "./dom.js";

const FORMAT = 1;
const PREFIX = `grade ${new URL("..", import.meta.url).pathname} `;
const FAILED =
  "Your work is not being saved: this browser's storage is full or switched off. " +
  "Download it before you close this tab.";
const MAX_SPARE_CHARACTERS = 300_000;
const UNREADABLE =
  "Something saved here is damaged, or from a newer version of this site. It was left as it is, " +
  "so your changes to it are not being saved. Reload the page, or download your work.";

const unsaved = new Map(); // what the browser refused, for as long as this tab is open

const nameOf = (key) => PREFIX + JSON.stringify(key);

/** Null if there is none. */
export function read(key) {
  const name = nameOf(key);
  if (unsaved.has(name)) return unsaved.get(name);
  return valueOf(stored(name)) ?? null;
}

/** Gives whether it was saved. Null removes the entry. */
export function write(key, value) {
  const name = nameOf(key);
  unsaved.set(name, value);
  if (valueOf(stored(name)) === undefined) return false;
  if (store(name, value)) return unsaved.delete(name);
  for (const result of keysUnder(["result"])) store(nameOf(result), null); // they can be made again
  if (store(name, value)) return unsaved.delete(name);
  notify(FAILED);
  return false;
}

/** As `write`, for what the learner can do without: nobody is told if it is not saved. */
export function writeIfRoom(key, value) {
  const name = nameOf(key);
  if (valueOf(stored(name)) === undefined) return false;
  store(name, null); // or an older value would pass for this one
  return JSON.stringify(value).length <= MAX_SPARE_CHARACTERS && store(name, value);
}

/** The keys that go on from this one. */
export function keysUnder(key) {
  const start = `${nameOf(key).slice(0, -1)},`;
  const names = new Set([...storedNames(), ...unsaved.keys()]);
  const under = [...names].filter((name) => name.startsWith(start));
  return under.map((name) => JSON.parse(name.slice(PREFIX.length)));
}

/** Calls `listener(before, after)` when another tab changes the entry. */
export function watch(key, listener, signal) {
  const hear = (event) => {
    if (event.key !== nameOf(key)) return;
    const after = valueOf(event.newValue);
    if (after === undefined) return;
    unsaved.delete(event.key);
    listener(valueOf(event.oldValue), after);
  };
  addEventListener("storage", hear, { signal });
}

function store(name, value) {
  try {
    if (value === null) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify({ format: FORMAT, value }));
    return true;
  } catch {
    return false;
  }
}

function stored(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null; // `write` tells of it
  }
}

function storedNames() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

/** Undefined for an entry that this version can't read. */
function valueOf(entry) {
  if (entry === null) return null;
  try {
    const { format, value } = JSON.parse(entry);
    if (format === FORMAT) return value;
  } catch {
    // damaged
  }
  notify(UNREADABLE);
  return undefined;
}

addEventListener("beforeunload", (event) => {
  if (unsaved.size) event.preventDefault();
});
