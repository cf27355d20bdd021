// The Run button: `python NAME.py`, or a notebook's cells, in a Python that is then thrown away.

import { find } from "./dom.js";
import { cellsOf, sourceOf } from "./notebook.js";

const MAX_CHARACTERS = 100_000;

export function openRunner(work, showPanel, signal) {
  const [button, status, output] = ["#run", "#output p", "#output pre"].map((part) => find(part));
  const { name, stubs, notebook } = work.workspace;
  const command = notebook ?? `python ${stubs[0].name}`;
  let worker = null;

  function stop(how) {
    worker?.terminate();
    worker = null;
    button.textContent = "Run";
    status.textContent = `${command} ${how.replace(/\.$/, "")}.`;
  }

  function hear({ data }) {
    if (data.type === "printed") output.append(data.text);
    if (data.type === "flooded") stop("was stopped, because it printed too much");
    if (data.type === "ended") stop(output.hasChildNodes() ? "has ended" : "ended, and printed nothing");
    if (data.type === "broken") stop(`could not be run: ${data.message}`);
  }

  function start() {
    worker = startWorker();
    worker.onmessage = hear;
    worker.onerror = () => stop("could not be run: Python's files could not be loaded");
    const cells = notebook && cellsOf(work.files[stubs[0].name]);
    const code = cells?.map((cell) => (cell.kind === "code" ? sourceOf(cell) : ""));
    worker.postMessage({ name, files: work.files, cells: code, maxCharacters: MAX_CHARACTERS });
    button.textContent = "Stop";
    status.textContent = `Running ${command}…`;
    output.replaceChildren();
    showPanel();
  }

  button.onclick = () => (worker ? stop("was stopped") : start());
  signal.addEventListener("abort", () => worker?.terminate());
}

/** Only a worker that is made from a blob is held to the page's Content-Security-Policy. */
function startWorker() {
  const script = `import ${JSON.stringify(new URL("run-worker.js", import.meta.url))};`;
  const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  return new Worker(address, { type: "module" });
}
