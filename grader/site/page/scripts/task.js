// An exercise's page: it joins the editor or the quiz to grading, hints, running and the files.

import { protectWork } from "./backup.js";
import { openDividers } from "./dividers.js";
import { find, findAll } from "./dom.js";
import { openEditor } from "./editing.js";
import { openFiles } from "./files.js";
import { openHints } from "./hints.js";
import { Quiz } from "./quiz.js";
import { Results } from "./results.js";
import { openRunner } from "./run.js";
import { drawSelfMarks } from "./self-marks.js";
import { hasEverPassed } from "./standing.js";
import { openTabs } from "./tabs.js";
import { Work } from "./work.js";

export function openTask(page, { grader, gradings, workspaces, signal }) {
  const workspace = workspaces.get(page.dataset.exercise);
  if (!workspace.stubs.length) return;
  const work = new Work(workspace, signal);
  const results = new Results(find("#results"), work);
  const quiz = find("#quiz") && new Quiz(find("#quiz"), work);
  const showPanel = openPanels(page);
  const reference = find("#reference");

  async function grade(options) {
    showPanel("results");
    await gradings.start(workspace, work.files, options);
    if (quiz && !signal.aborted) showPanel("results"); // its explanations have pushed them down
  }

  function applyMarks() {
    find("#results").focus({ preventScroll: true }); // the button that had it is about to go
    grade({ reuse: true });
  }

  function drawGrading() {
    const grading = gradings.latest(workspace);
    const isUnderWay = ["waiting", "running"].includes(grading?.phase);
    if (!isUnderWay && document.activeElement === find("#stop")) find("#grade").focus();
    find("#stop").hidden = !isUnderWay;
    if (grading) find(".workbench", page).classList.add("divided");
    results.draw(grading);
    drawSelfMarks(find("#self-marks"), workspace, grading?.toMark ?? [], applyMarks);
    if (grading?.report && grading.version === workspace.version) quiz?.explain(grading.report, grading.files);
    if (reference) reference.hidden = !hasEverPassed(workspace);
  }

  drawGrading();
  gradings.onChange((name) => name === workspace.name && drawGrading(), signal);
  work.onChange(protectWork);
  find("#grade").onclick = () => grade();
  find("#stop").onclick = () => gradings.stop();
  addEventListener("keydown", gradeOnShortcut, { capture: true, signal });
  if (find("#editor")) {
    openEditor(work, signal);
    openDividers(page);
    openRunner(work, () => showPanel("output"), signal);
  }
  if (find("#hints")) openHints(find("#hints"), work, grader);
  if (reference) openReference(reference);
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

function openReference(reference) {
  find("#compare").onclick = () => {
    reference.open = true;
    find("summary", reference).focus();
    reference.scrollIntoView();
  };
}
