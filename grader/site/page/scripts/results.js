// The panel of results: each check as it ends, and then the engine's own account.

import { count, find, make } from "./dom.js";
import { standing, standingAfter } from "./standing.js";
import { areSame } from "./work.js";

export class Results {
  #panel;
  #work;
  #files = null; // those that the panel speaks of
  #rows = new Map(); // by the check's id

  constructor(panel, work) {
    this.#panel = panel;
    this.#work = work;
    const { state, summary, files } = standing(work.workspace);
    if (files) this.#say(`When last graded: ${summary}`, state);
    else this.#say("Press Grade to check your work.");
    this.#files = files ?? null;
    this.#part("onward").hidden = !["passed", "unmarked"].includes(state);
    work.onChange(() => this.#markIfStale());
  }

  start(files) {
    this.#files = files;
    this.#clear();
    this.#say("Waiting for Python…");
    this.#markIfStale();
  }

  list(checks) {
    this.#say(`Running ${count(checks.length, "check")}…`);
    this.#rows.clear();
    for (const { id, name } of checks) {
      this.#rows.set(id, { cell: make("span"), item: make("li", {}, name, " ", make("span")) });
    }
    const rows = [...this.#rows.values()];
    this.#part("strip").replaceChildren(...rows.map((row) => row.cell));
    const list = make("ul", { className: "checks" }, ...rows.map((row) => row.item));
    this.#part("report").replaceChildren(list);
  }

  mark({ id, verdict }) {
    const { cell, item } = this.#rows.get(id);
    cell.className = verdict;
    Object.assign(item.lastChild, { className: verdict, textContent: verdict });
    const isLast = [...this.#rows.values()].every((row) => row.cell.className);
    if (isLast) this.#say("Looking into the results. The first time, this takes longest…");
  }

  /** `html` is the only markup that a script inserts. grader/report/html.py has escaped it. */
  finish(report, html) {
    const { state, summary } = standingAfter(report);
    this.#say(state === "unmarked" ? unmarkedHeadline(report) : summary, state);
    const cells = report.checks.map((check) => make("span", { className: check.verdict }));
    this.#part("strip").replaceChildren(...cells);
    this.#part("onward").hidden = !report.passed;
    this.#part("report").innerHTML = html;
  }

  /** There is no score, so none of the verdicts so far may stay. */
  fail(error) {
    this.#clear();
    this.#say("Not graded", "unmarked");
    this.#part("report").append(make("p", { className: "card advice message" }, error.message));
  }

  #part(id) {
    return find(`#${id}`, this.#panel);
  }

  #say(words, state = "") {
    this.#part("headline").textContent = words;
    this.#part("headline").dataset.state = state;
  }

  #clear() {
    this.#part("strip").replaceChildren();
    this.#part("report").replaceChildren();
    this.#part("onward").hidden = true;
  }

  #markIfStale() {
    const isStale = this.#files !== null && !areSame(this.#files, this.#work.files);
    this.#part("stale").hidden = !isStale;
    this.#panel.classList.toggle("stale", isStale);
  }
}

function unmarkedHeadline({ hidden_remaining: hidden }) {
  if (!hidden) return "Every automatic check passed. The rest is left to a person.";
  return `The visible checks passed. Your instructor has ${count(hidden, "hidden check")} more.`;
}
