// A browser may delete what a site keeps, as Safari does after some days without a visit. This asks
// it not to, and saves all of a learner's work as one file, which any copy of the site takes back.

import { find, make, notify } from "./dom.js";
import { keysUnder, read, write, writeIfRoom } from "./storage.js";
import { download, onUpload, textOf } from "./transfer.js";
import { Work } from "./work.js";

const FORMAT = 1;
const MAX_BYTES = 32 << 20;
const KINDS = ["work", "earlier", "graded", "has passed", "hints", "self marks"]; // of key
const CARDS = ["card history"];
const REMINDED = ["reminded to download"]; // when
const DAY_MS = 24 * 60 * 60 * 1000;
const AT_RISK =
  "This browser may delete your work, above all after some days without a visit. Keep a copy.";

let hasAsked = false;

/** Call it when there is work to lose. */
export async function protectWork() {
  if (hasAsked) return;
  hasAsked = true;
  const isSafe = await navigator.storage?.persist?.().catch(() => false);
  if (isSafe || Date.now() - (read(REMINDED) ?? 0) < DAY_MS) return;
  const onClose = () => writeIfRoom(REMINDED, Date.now());
  notify(AT_RISK, { action: { words: "Download all my work", run: downloadAll }, onClose });
}

/** The part of the contents page. `onRestored` is called when the work has changed. */
export function openBackup(section, { grader, workspaces, signal }, onRestored) {
  const status = find("[role=status]", section);
  const listStrays = () => {
    const strays = keysUnder(["work"]).filter((key) => !hasPlace(key, workspaces) && read(key) !== null);
    find("#strays", section).hidden = !strays.length;
    find("#strays .buttons", section).replaceChildren(...strays.map(drawStray));
  };
  find("#download-all", section).onclick = downloadAll;
  onUpload(find("#restore-all", section), find("input", section), async ([file]) => {
    try {
      const entries = entriesIn(file.name, await textOf(file, MAX_BYTES));
      restoreWork(entries, workspaces, signal);
      onRestored();
      listStrays();
      await restoreCards(entries, grader);
      status.textContent = "Restored. Any work that it replaced is under that exercise's “Your files”.";
    } catch (error) {
      status.textContent = error.message;
    }
  });
  listStrays();
}

function downloadAll() {
  const keys = [...KINDS.flatMap((kind) => keysUnder([kind])), CARDS];
  const entries = keys.map((key) => ({ key, value: read(key) })).filter(({ value }) => value !== null);
  download("my-course-work.json", JSON.stringify({ format: FORMAT, entries }, null, 1));
}

function entriesIn(name, text) {
  const isKey = (key) => Array.isArray(key) && [...KINDS, ...CARDS].includes(key[0]);
  const isEntry = ({ key, value }) => isKey(key) && (key[0] !== "work" || typeof value === "string");
  try {
    const { format, entries } = JSON.parse(text);
    if (format === FORMAT && entries.every(isEntry)) return entries;
  } catch {
    // told below
  }
  throw new Error(`${name} is not from “Download all my work”, or is damaged. Nothing was changed.`);
}

/** The files replace those that are here. Anything else only fills a gap. */
function restoreWork(entries, workspaces, signal) {
  for (const workspace of workspaces.values()) {
    const own = entries.filter(({ key }) => hasPlace(key, workspaces) && key[1] === workspace.name);
    const files = Object.fromEntries(own.map(({ key, value }) => [key[2], value]));
    if (own.length && !new Work(workspace, signal).replace(files, "Before a restore")) {
      throw new Error(`The restore stopped at ${workspace.name}, because your work there could not be kept.`);
    }
  }
  for (const { key, value } of entries) {
    if (!hasPlace(key, workspaces) && read(key) === null) write(key, value);
  }
}

async function restoreCards(entries, grader) {
  const uploaded = entries.find(({ key }) => key[0] === CARDS[0])?.value;
  if (!uploaded || uploaded === read(CARDS)) return;
  write(CARDS, (await grader.cards({ history: read(CARDS), uploaded })).history);
}

/** Whether it is the key of a file that the course still has. An update may have renamed it. */
function hasPlace([kind, exercise, file], workspaces) {
  return kind === "work" && Boolean(workspaces.get(exercise)?.stubs.some(({ name }) => name === file));
}

function drawStray(key) {
  const [, exercise, file] = key;
  const onclick = () => download(file.split("/").at(-1), read(key));
  return make("button", { onclick }, `Download ${exercise}/${file}`);
}
