// The panel of results: each check as it ends, and then the engine's own account.

import { count, find, make } from "./dom.js";
import { standing, standingAfter } from "./standing.js";
import { areSame } from "./work.js";

export class Results {
  #panel;
  #work;
  #about = null; // the `files` and the `version` that the panel speaks of

  constructor(panel, work) {
    this.#panel = panel;
    this.#work = work;
    work.onChange(() => this.#markIfStale());
  }

  /** Takes a grading of gradings.js, or null. */
  draw(grading) {
    this.#about = grading;
    this.#part("strip").replaceChildren();
    this.#part("report").replaceChildren();
    this.#part("onward").hidden = true;
    if (!grading) this.#drawStanding();
    else if (grading.phase === "waiting") this.#say("Waiting for Python…");
    else if (grading.phase === "running") this.#drawRunning(grading);
    else if (grading.phase === "done") this.#drawDone(grading);
    else this.#drawFailed(grading);
    this.#markIfStale();
  }

  /** Where the browser has no room for a result, its summary is still there. */
  #drawStanding() {
    const graded = standing(this.#work.workspace);
    if (!graded.files) return this.#say("Press Grade to check your work.");
    this.#about = graded;
    this.#say(`When last graded: ${graded.summary}`, graded.state);
    this.#part("onward").hidden = graded.state === "started";
  }

  #drawRunning({ checks }) {
    const haveEnded = checks.every((check) => check.verdict);
    const last = "Looking into the results. The first time, this takes longest…";
    this.#say(haveEnded ? last : `Running ${count(checks.length, "check")}…`);
    this.#drawStrip(checks);
    const row = ({ name, verdict = "" }) =>
      make("li", {}, name, " ", make("span", { className: verdict }, verdict));
    this.#part("report").append(make("ul", { className: "checks" }, ...checks.map(row)));
  }

  /** `html` is the only markup that a script inserts. grader/report/html.py has escaped it. */
  #drawDone({ report, html }) {
    const { state, summary } = standingAfter(report);
    this.#say(state === "unmarked" ? unmarkedHeadline(report) : summary, state);
    this.#drawStrip(report.checks);
    this.#part("onward").hidden = !report.passed;
    this.#part("report").innerHTML = html;
  }

  #drawFailed({ message }) {
    this.#say("Not graded", "unmarked");
    this.#part("report").append(make("p", { className: "card advice message" }, message));
  }

  #drawStrip(checks) {
    const cell = ({ verdict }) => make("span", verdict && { className: verdict });
    // Beside a quiz's questions, the check that each has an answer would pass for one more.
    const hasQuestions = checks.some(({ kind, hidden }) => kind === "quiz" && hidden);
    const shown = checks.filter(({ kind, hidden }) => !(hasQuestions && kind === "quiz" && !hidden));
    this.#part("strip").append(...shown.map(cell));
  }

  #part(id) {
    return find(`#${id}`, this.#panel);
  }

  #say(words, state = "") {
    const headline = this.#part("headline");
    if (headline.textContent !== words) headline.textContent = words; // or it is read out again
    headline.dataset.state = state;
  }

  #markIfStale() {
    const { workspace, files } = this.#work;
    const about = this.#about ?? { files, version: workspace.version };
    const isUpdated = about.version !== workspace.version;
    const isStale = isUpdated || !areSame(about.files, files);
    const words = `${isUpdated ? "The exercise" : "Your work"} has changed since this result. Grade it again.`;
    if (this.#part("stale").textContent !== words) this.#part("stale").textContent = words;
    this.#part("stale").hidden = !isStale;
    this.#panel.classList.toggle("stale", isStale);
  }
}

function unmarkedHeadline({ hidden_remaining: hidden, checks }) {
  if (hidden) return `The visible checks passed. Your instructor has ${count(hidden, "hidden check")} more.`;
  const isOwn = checks.some((check) => check.self_marked);
  return `Every automatic check passed. ${isOwn ? "Now mark your writing." : "The rest is left to a person."}`;
}
