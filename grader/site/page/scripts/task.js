// An exercise's page: it joins the editor or the quiz to grading, hints, running and the files.

import { openDividers } from "./dividers.js";
import { find, findAll, onPress } from "./dom.js";
import { openEditor } from "./editing.js";
import { openFiles } from "./files.js";
import { openHints } from "./hints.js";
import { Quiz } from "./quiz.js";
import { Results } from "./results.js";
import { openRunner } from "./run.js";
import { hasEverPassed, record } from "./standing.js";
import { openTabs } from "./tabs.js";
import { Work } from "./work.js";

export function openTask(page, { grader, workspaces, signal }) {
  const workspace = workspaces.get(page.dataset.exercise);
  if (!workspace.stubs.length) return;
  const work = new Work(workspace, signal);
  const results = new Results(find("#results"), work);
  const quiz = find("#quiz") && new Quiz(find("#quiz"), work);
  const showPanel = openPanels(page);
  const reference = find("#reference");

  async function grade() {
    const { files } = work;
    showPanel("results");
    results.start(files);
    try {
      const { report, html } = await grader.grade(workspace.name, files, {
        onChecks: (checks) => results.list(checks),
        onResult: (result) => results.mark(result),
        trace: true,
      });
      record(workspace, files, report);
      results.finish(report, html);
      quiz?.explain(report, files);
      if (reference && report.passed) reference.hidden = false;
    } catch (error) {
      results.fail(error);
    }
  }

  onPress(find("#grade"), grade);
  addEventListener("keydown", gradeOnShortcut, { capture: true, signal });
  if (find("#editor")) {
    openEditor(work, signal);
    openDividers(page);
    openRunner(work, () => showPanel("output"), signal);
  }
  if (find("#hints")) openHints(find("#hints"), work, grader);
  if (reference) openReference(reference, workspace);
  openFiles(find("#files"), work);
  grader.prepare(workspace.name);
}

/** It must not reach the editor, which would add a line. */
function gradeOnShortcut(event) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  if (event.target.closest("a, dialog")) return;
  event.preventDefault();
  event.stopPropagation();
  find("#grade").click();
}

/** Gives a function that shows a panel by its id. */
function openPanels(page) {
  const select = openTabs(find("#panel-tabs"), (tab) => {
    const shown = tab.getAttribute("aria-controls");
    for (const panel of findAll(".panel", page)) panel.hidden = panel.id !== shown;
  });
  return (id) => {
    select(find(`#${id}-tab`));
    find(".workbench", page).classList.add("divided");
    find(`#${id}`).scrollIntoView({ block: "nearest" });
  };
}

function openReference(reference, workspace) {
  reference.hidden = !hasEverPassed(workspace);
  find("#compare").onclick = () => {
    reference.open = true;
    find("summary", reference).focus();
    reference.scrollIntoView();
  };
}
