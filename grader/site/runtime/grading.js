// Grading, as a page uses it. Python runs in a worker, so the page never freezes.
//
//   const grader = new Grader({ onProgress: (share) => bar.value = share });
//   await grader.ready;                    // optional: every request waits for it
//   grader.prepare("judge_trust");         // optional: makes the first grading quicker
//   const { report, html } = await grader.grade("judge_trust", { "judge_trust.py": source }, {
//     onChecks: (checks) => ...,           // [{ id, name, kind, hidden }], before any has run
//     onResult: (result) => ...,           // { id, verdict }, as each check ends
//     trace: true,                         // any other key is a field of ExplainOptions
//   });
//   const hints = await grader.hints("judge_trust", files);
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
  #worker = null;
  #isNew; // the worker has had no request yet
  #queue = Promise.resolve();
  #kept = {}; // the engine's cache, which outlives a worker

  /** Starts Python at once. `onProgress` gets a share from 0 to 1, also during a restart. */
  constructor({ onProgress = () => {} } = {}) {
    this.#onProgress = onProgress;
    this.#start();
  }

  prepare(exercise) {
    // Whatever goes wrong here is reported by the grading that meets it again.
    return this.#request({ type: "prepare", exercise }).catch(() => {});
  }

  grade(exercise, files, { onChecks, onResult, ...options } = {}) {
    return this.#request({ type: "grade", exercise, files, options }, { onChecks, onResult });
  }

  hints(exercise, files) {
    return this.#request({ type: "hints", exercise, files });
  }

  /** Takes a `CardRequest` of site/flashcards.py, and gives its `Deck`. */
  cards(options) {
    return this.#request({ type: "cards", exercise: "", options });
  }

  #start() {
    // Only a worker that is made from a blob is held to the page's Content-Security-Policy.
    const script = `import ${JSON.stringify(new URL("worker.js", import.meta.url))};`;
    const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    const worker = (this.#worker = new Worker(address, { type: "module" }));
    this.#isNew = true;
    this.#onProgress(0);
    this.ready = new Promise((resolve, reject) => {
      const fail = (reason) => {
        this.#stop();
        reject(new GradeError("grader_error", `Python could not start. ${reason}`));
      };
      worker.onerror = (event) => fail(event.message ?? "Its files could not be loaded.");
      worker.onmessage = ({ data }) => {
        if (data.type === "starting") this.#onProgress(data.share);
        if (data.type === "ready") resolve();
        if (data.type === "broken") fail(data.message);
      };
    });
    this.ready.catch(() => {}); // a page need not wait for it
  }

  #stop() {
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
      if (!this.#worker) this.#start();
      await this.ready;
      const { value, error, stuckAt } = await this.#ask(request, stuckPlaces, listeners);
      if (error) throw new GradeError(error.status, error.message);
      if (stuckAt === undefined) return value;
      if (stuckAt === null || stuckPlaces.includes(stuckAt)) break; // not in a learner's code
      stuckPlaces.push(stuckAt);
    }
    const advice = "Try again, or grade your file in a terminal.";
    throw new GradeError("not_run", `This was not graded, because Python got stuck. ${advice}`);
  }

  #ask(request, stuckPlaces, { onChecks, onResult }) {
    const worker = this.#worker;
    let [place, silentMs, patienceMs] = [null, 0, Infinity];
    let watch;
    return new Promise((resolve) => {
      // Counted in looks and not by the clock, which also runs while a laptop sleeps.
      watch = setInterval(() => {
        silentMs += LOOK_MS;
        if (silentMs <= patienceMs) return;
        this.#stop();
        resolve({ stuckAt: place });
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
            this.#stop();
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
