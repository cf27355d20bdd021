// Starts Python, and shows the page that the address names.

import { Grader } from "../runtime/grading.js";
import { keepOffline } from "../runtime/offline.js";
import { openCards } from "./cards.js";
import { openContents } from "./contents.js";
import { find, findAll, notify } from "./dom.js";
import { openFigures } from "./figure.js";
import { Gradings } from "./gradings.js";
import { highlightBlocks } from "./highlight.js";
import { openTask } from "./task.js";

const OPENERS = { contents: openContents, reading: openFigures, task: openTask, cards: openCards };

const main = find("main");
const courseTitle = document.title;
const workspaces = new Map(JSON.parse(find("#workspaces").text).map((each) => [each.name, each]));
let failureNotice = null;
const grader = new Grader({ onProgress: showStarting, onFailure: showFailure });
const gradings = new Gradings(grader);
let shown = { template: null, leaving: new AbortController() };

function showStarting(share) {
  Object.assign(find("#starting"), { value: Math.max(share, 0.05), hidden: share === 1 });
  const words = share === 1 ? "Python is ready" : "Starting Python…";
  if (find("#python").textContent !== words) find("#python").textContent = words;
  failureNotice?.remove();
  if (share === 1) keepOffline(); // by now the large files are in the browser's cache
}

function showFailure(error) {
  find("#starting").hidden = true;
  find("#python").textContent = "Python is not running";
  const action = { words: "Try again", run: () => grader.start() };
  failureNotice = notify(`${error.message} You can still read and edit.`, { action });
}

function open(template) {
  shown.leaving.abort();
  shown = { template, leaving: new AbortController() };
  main.replaceChildren(template.content.cloneNode(true));
  document.title = `${template.dataset.title} · ${courseTitle}`;
  highlightBlocks(main);
  for (const wide of findAll(".prose :is(pre, table)")) wide.tabIndex = 0; // to scroll by keyboard
  OPENERS[template.dataset.kind](main.firstElementChild, {
    grader,
    gradings,
    workspaces,
    signal: shown.leaving.signal,
  });
}

/** An address is #/KIND/NAME, and may go on with #HEADING. */
function navigate(event) {
  const [, path, anchor] = location.hash.split("#");
  const address = `#${path || "/"}`;
  const template = findAll("template").find((each) => each.dataset.address === address);
  if (template !== shown.template) open(template ?? find("#missing"));
  for (const link of findAll(".top nav a")) {
    link.setAttribute("aria-current", link.hash === address ? "page" : "false");
  }
  const heading = findAll("[data-anchor]").find((each) => anchor && each.dataset.anchor === anchor);
  scrollTo(0, 0);
  heading?.scrollIntoView();
  // So that a screen reader says where a link has led.
  if (event) Object.assign(heading ?? find("h1"), { tabIndex: -1 }).focus({ preventScroll: true });
}

addEventListener("hashchange", navigate);
addEventListener("online", () => grader.start());
navigate();
