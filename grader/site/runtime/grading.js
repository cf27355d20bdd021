// Grading, as a page uses it. Python runs in a worker, so the page never freezes.
//
//   const grader = new Grader({ onProgress: (share) => bar.value = share });
//   await grader.ready;                    // optional: every request waits for it
//   grader.prepare("judge_trust");         // optional: makes the first grading quicker
//   const { report, html, toMark } = await grader.grade("judge_trust", { "judge_trust.py": source }, {
//     onChecks: (checks) => ...,           // [{ id, name, kind, hidden }], before any has run
//     onResult: (result) => ...,           // { id, verdict }, as each check ends
//     marks: { [toMark[0].key]: true },    // a lone learner's own marks
//     reuse: true,                         // checks that last ran on these files need not run again
//     trace: true,                         // any other key is a field of ExplainOptions
//   });
//   const hints = await grader.hints("judge_trust", files);
//   grader.stop();                         // ends the gradings and hints that were asked for so far
//
// `files` has the text of the exercise's own file, and of any further ones, by name.
// `report` is what `grade --json` prints. `html` is report/html.py's `result_html` of it, with all
// text escaped. The report has the last word: a rule across checks can change a verdict, and
// `onChecks` comes again if Python had to be restarted.
// `hints` is [{ index, text, functions }], in the order in which to give them for these files.
//
// Where there is no score, the promise is rejected with a GradeError. Requests run one at a time.

const LOOK_MS = 250;
const MOST_RESTARTS = 12;
const START_PATIENCE_MS = 60_000; // with a start in which no byte arrives and no step ends
const GRACE_MS = 1000; // for a request to end by itself, since stopping it costs a new Python

/** `status` is "not_run" (a browser can't), "usage_error", "exercise_error" or "grader_error". */
export class GradeError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class Grader {
  /** Resolved when Python has started. */
  ready;

  #onProgress;
  #onFailure;
  #stopping = new AbortController();
  #worker = null;
  #isNew; // the worker has had no request yet
  #queue = Promise.resolve();
  #kept = {}; // the engine's cache, which outlives a worker

  /**
   * Starts Python at once. At each start, `onProgress` gets a share from 0 to 1, where 1 means that
   * it is ready, and `onFailure` gets the error if it never will be.
   */
  constructor({ onProgress = () => {}, onFailure = () => {} } = {}) {
    this.#onProgress = onProgress;
    this.#onFailure = onFailure;
    this.start();
  }

  /** Starts Python unless it is there. Every request does this too. */
  start() {
    if (!this.#worker) this.#startWorker();
  }

  stop() {
    this.#stopping.abort(new GradeError("not_run", "This was stopped."));
    this.#stopping = new AbortController();
  }

  prepare(exercise) {
    // Whatever goes wrong here is reported by the grading that meets it again.
    return this.#request({ type: "prepare", exercise }).catch(() => {});
  }

  grade(exercise, files, { onChecks, onResult, marks, reuse, ...options } = {}) {
    const request = { type: "grade", exercise, files, marks, reuse, options };
    return this.#request(request, { onChecks, onResult, signal: this.#stopping.signal });
  }

  hints(exercise, files) {
    return this.#request({ type: "hints", exercise, files }, { signal: this.#stopping.signal });
  }

  /** Takes a `CardRequest` of site/flashcards.py, and gives its `Deck`. */
  cards(options) {
    return this.#request({ type: "cards", exercise: "", options });
  }

  #startWorker() {
    // Only a worker that is made from a blob is held to the page's Content-Security-Policy.
    const script = `import ${JSON.stringify(new URL("worker.js", import.meta.url))};`;
    const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    const worker = (this.#worker = new Worker(address, { type: "module" }));
    this.#isNew = true;
    this.#onProgress(0);
    let [silentMs, watch] = [0, null];
    this.ready = new Promise((resolve, reject) => {
      const fail = (reason = "Its files could not be loaded.") => {
        if (this.#worker === worker) this.#endWorker();
        reject(new GradeError("grader_error", `Python could not start. ${reason}`));
      };
      watch = setInterval(() => {
        silentMs += LOOK_MS;
        if (silentMs > START_PATIENCE_MS) fail("Its files have stopped arriving.");
      }, LOOK_MS);
      worker.onerror = (event) => fail(event.message);
      worker.onmessage = ({ data }) => {
        silentMs = 0;
        if (data.type === "starting") this.#onProgress(data.share);
        if (data.type === "ready") resolve();
        if (data.type === "broken") fail(data.message);
      };
    });
    this.ready.catch(this.#onFailure).finally(() => clearInterval(watch));
  }

  #endWorker() {
    this.#worker?.terminate();
    this.#worker = null;
  }

  #request(request, listeners = {}) {
    const answer = this.#queue.then(() => this.#seeThrough(request, listeners));
    this.#queue = answer.catch(() => {});
    return answer;
  }

  /** Nothing but ending the worker stops a loop inside C code. The next worker is told where. */
  async #seeThrough(request, listeners) {
    const stuckPlaces = [];
    while (stuckPlaces.length <= MOST_RESTARTS) {
      listeners.signal?.throwIfAborted();
      this.start();
      await this.ready;
      listeners.signal?.throwIfAborted();
      const { value, error, stuckAt } = await this.#ask(request, stuckPlaces, listeners);
      if (error) throw new GradeError(error.status, error.message);
      if (stuckAt === undefined) return value;
      if (stuckAt === null || stuckPlaces.includes(stuckAt)) break; // not in a learner's code
      stuckPlaces.push(stuckAt);
    }
    const advice = "Try again, or grade your file in a terminal.";
    throw new GradeError("not_run", `This was not graded, because Python got stuck. ${advice}`);
  }

  #ask(request, stuckPlaces, { onChecks, onResult, signal }) {
    const worker = this.#worker;
    let [place, silentMs, patienceMs, unwantedMs] = [null, 0, Infinity, 0];
    let watch;
    return new Promise((resolve) => {
      // Counted in looks and not by the clock, which also runs while a laptop sleeps.
      watch = setInterval(() => {
        silentMs += LOOK_MS;
        if (signal?.aborted) unwantedMs += LOOK_MS;
        if (silentMs <= patienceMs && unwantedMs <= GRACE_MS) return;
        this.#endWorker();
        this.start();
        resolve(signal?.aborted ? { error: signal.reason } : { stuckAt: place });
      }, LOOK_MS);
      worker.onmessage = ({ data }) => {
        silentMs = 0;
        switch (data.type) {
          case "place":
            return (place = data.place);
          case "patience":
            return (patienceMs = 1000 * data.seconds);
          case "keep":
            return (this.#kept[data.key] = data.sealed);
          case "checks":
            return onChecks?.(data.checks);
          case "result":
            return onResult?.({ id: data.id, verdict: data.verdict });
          case "answer":
            return resolve(data);
          case "broken":
            this.#endWorker();
            return resolve({ error: breakdown(data) });
        }
      };
      worker.postMessage({ request, stuckPlaces, kept: this.#isNew ? this.#kept : {} });
      this.#isNew = false;
    }).finally(() => clearInterval(watch));
  }
}

function breakdown({ message, missingFeatures: [feature] }) {
  if (!feature) return { status: "grader_error", message: `grade itself failed: ${message}` };
  const reason = `Python in a browser has no ${feature}`;
  return { status: "not_run", message: `This was not graded, because ${reason}.` };
}
