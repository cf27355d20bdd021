// Where a learner stands in an exercise. docs/write/lessons.md, "Progress", has the states.

import { count } from "./dom.js";
import { read, write } from "./storage.js";
import { areSame, isStarted, savedFiles } from "./work.js";

/** `state` is "started", "unmarked" or "passed". */
export function standingAfter(report) {
  if (!report.passed) return { state: "started", summary: tally(report) };
  if (report.hidden_remaining) {
    return { state: "unmarked", summary: "Not marked: the hidden checks are your instructor's" };
  }
  // An item that is left to a person can't take back a pass mark that has been reached.
  const pending = report.checks.find((check) => check.verdict === "pending" && !check.extra_points);
  if (!report.pass_mark && pending) {
    const summary = pending.self_marked ? "Mark your writing to finish" : "Not marked: an item is left to a person";
    return { state: "unmarked", summary };
  }
  const showsPoints = report.pass_mark && !ranOutOfTime(report);
  return { state: "passed", summary: showsPoints ? `Passed, with ${points(report)}` : "Passed" };
}

/** It is in points where a pass mark is, or where a quiz's questions have them. */
function tally(report) {
  const { checks, pass_mark: passMark, hidden_remaining: hidden } = report;
  if (ranOutOfTime(report)) return "No score: your code ran out of time here";
  if (passMark) return `${points(report)}. You need ${rounded(passMark)}`;
  if (checks.every(({ kind }) => kind === "quiz")) return hidden ? "Not every question is answered" : points(report);
  const passed = checks.filter(({ verdict }) => verdict === "passed").length;
  return `${passed} of ${count(checks.length, hidden ? "visible check" : "check")} passed`;
}

const ranOutOfTime = (report) => report.checks.some(({ verdict }) => verdict === "timeout");
const rounded = (points) => Number(points.toFixed(3));
const points = (report) => `${rounded(report.score)} of ${count(rounded(report.max_score), "point")}`;

export function record(workspace, files, report) {
  const { name, version } = workspace;
  write(["graded", name], { version, files, ...standingAfter(report) });
  if (report.passed) write(["has passed", name], true);
}

export const hasEverPassed = (workspace) => Boolean(read(["has passed", workspace.name]));

/** A result counts only for the files and the checks that it came from. `state` may be "new". */
export function standing(workspace) {
  const graded = read(["graded", workspace.name]);
  const holds = graded?.version === workspace.version && areSame(graded.files, savedFiles(workspace));
  if (holds) return graded;
  if (!isStarted(workspace)) return { state: "new", summary: "Not started" };
  return { state: "started", summary: graded ? "Changed since it was graded" : "Not graded yet" };
}
