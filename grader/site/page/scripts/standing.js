// Where a learner stands in an exercise. docs/write/lessons.md, "Progress", has the states.

import { count } from "./dom.js";
import { read, write } from "./storage.js";
import { areSame, isStarted, savedFiles } from "./work.js";

/** `state` is "started", "unmarked" or "passed". */
export function standingAfter(report) {
  const passed = report.checks.filter((check) => check.verdict === "passed").length;
  const kind = report.hidden_remaining ? "visible check" : "check";
  const tally = `${passed} of ${count(report.checks.length, kind)} passed`;
  if (!report.passed) return { state: "started", summary: tally };
  if (report.hidden_remaining) {
    return { state: "unmarked", summary: "Not marked: the hidden checks are your instructor's" };
  }
  // An item that is left to a person can't take back a pass mark that has been reached.
  if (!report.pass_mark && report.checks.some((check) => check.verdict === "pending")) {
    return { state: "unmarked", summary: "Not marked: an item is left to a person" };
  }
  return { state: "passed", summary: "Passed" };
}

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
  if (!isStarted(workspace) && !(holds && graded.state !== "started")) {
    return { state: "new", summary: "Not started" };
  }
  if (holds) return graded;
  return { state: "started", summary: graded ? "Changed since it was graded" : "Not graded yet" };
}
