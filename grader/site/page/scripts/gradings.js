// The grading that is under way, and each exercise's last one. They outlive the exercise's page.
//
// A grading has a `phase`, and the `files` and the exercise's `version` that it is about.
//   "waiting"
//   "running"   with `checks`, each with its `verdict` once it has ended
//   "done"      with `report`, `html`, and `toMark`: the items that the learner marks
//   "failed"    with a `message`, and no score

import { asHandedIn } from "./notebook.js";
import { record } from "./standing.js";
import { read, writeIfRoom } from "./storage.js";
import { areSame } from "./work.js";

export class Gradings extends EventTarget {
  #grader;
  #unsaved = new Map(); // by exercise
  #current = null; // { workspace, files }

  constructor(grader) {
    super();
    this.#grader = grader;
  }

  /** Null if there is none. */
  latest({ name }) {
    return this.#unsaved.get(name) ?? read(["result", name]);
  }

  /** Calls `listener(exercise)` when that exercise's grading has got on. */
  onChange(listener, signal) {
    this.addEventListener("change", ({ detail }) => listener(detail), { signal });
  }

  /** It takes the place of the one that is under way. With `reuse`, only the marks are new. */
  async start(workspace, files, { reuse = false } = {}) {
    const isUnderWay = this.#current?.workspace === workspace && areSame(this.#current.files, files);
    if (isUnderWay && !reuse) return;
    this.stop();
    const own = (this.#current = { workspace, files });
    const show = (grading) => this.#current === own && this.#show(own, grading);
    let checks;
    show({ phase: "waiting" });
    try {
      const { report, html, toMark } = await this.#grader.grade(workspace.name, asHandedIn(workspace, files), {
        onChecks: (listed) => show({ phase: "running", checks: (checks = listed) }),
        onResult: ({ id, verdict }) => {
          checks.find((check) => check.id === id).verdict = verdict;
          show({ phase: "running", checks });
        },
        marks: read(["self marks", workspace.name]) ?? {},
        reuse,
        trace: true,
      });
      if (this.#current === own) record(workspace, files, report);
      show({ phase: "done", report: withoutDetail(report), html, toMark });
    } catch ({ message }) {
      show({ phase: "failed", message });
    }
    if (this.#current === own) this.#current = null;
  }

  stop() {
    this.#grader.stop();
    if (this.#current) this.#show(this.#current, { phase: "failed", message: "It was stopped." });
    this.#current = null;
  }

  #show({ workspace: { name, version }, files }, progress) {
    const grading = { ...progress, version, files };
    const isSaved = grading.phase === "done" && writeIfRoom(["result", name], grading);
    if (isSaved) this.#unsaved.delete(name);
    else this.#unsaved.set(name, grading);
    this.dispatchEvent(new CustomEvent("change", { detail: name }));
  }
}

/** The html has it already. */
const withoutDetail = (report) => ({
  ...report,
  checks: report.checks.map(({ detail, exhibits, ...check }) => check),
});
