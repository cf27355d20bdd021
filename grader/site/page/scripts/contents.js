// The course's contents, with the learner's progress.

import { openBackup } from "./backup.js";
import { count, find, findAll } from "./dom.js";
import { standing } from "./standing.js";

const SYMBOLS = { unmarked: "?", passed: "✓" };

export function openContents(page, site) {
  const { gradings, workspaces, signal } = site;
  const rows = findAll("[data-exercise]", page);

  function draw() {
    for (const [index, row] of rows.entries()) {
      const { state, summary } = standing(workspaces.get(row.dataset.exercise));
      row.dataset.state = state;
      find(".badge", row).textContent = SYMBOLS[state] ?? index + 1;
      find(".standing", row).textContent = summary;
    }
    const those = (...states) => rows.filter((row) => states.includes(row.dataset.state));
    const [passed, unmarked] = [those("passed").length, those("unmarked").length];
    const tally = `${passed} of ${count(rows.length, "exercise")} passed`;
    find("#overall").textContent = unmarked ? `${tally}, and ${unmarked} done but not marked` : tally;
    find("progress", page).value = passed;
    offerToResume(those("new", "started")[0], those("new").length === rows.length);
  }

  draw();
  addEventListener("storage", draw, { signal });
  gradings.onChange(draw, signal);
  openBackup(find("#backup", page), site, draw);
}

/** An exercise that has not been started is reached through its lesson. */
function offerToResume(row, isFirstVisit) {
  const link = find("#resume");
  link.hidden = !row;
  if (!row) return;
  const before = row.previousElementSibling;
  const hasLessonFirst = row.dataset.state === "new" && before?.matches(".lesson");
  link.href = find("a", hasLessonFirst ? before : row).hash;
  link.textContent = isFirstVisit ? "Start" : "Continue";
}
