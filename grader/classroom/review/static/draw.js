// Drawing. Whatever a student wrote goes in as text, apart from the server's escaped HTML.

import { isStale, needsMark } from "./choices.js";

export const $ = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Each option is [value, label]. An open list would close if it were made anew.
export function drawOptions(select, options, chosen) {
  const drawn = JSON.stringify(options);
  if (select.dataset.drawn !== drawn) {
    select.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
    select.dataset.drawn = drawn;
  }
  select.value = chosen;
}

export function itemLabel(item, students) {
  const left = students.filter((student) => needsMark(student, item)).length;
  const stale = students.filter((student) => isStale(student, item)).length;
  const counts = [left && `${left} to mark`, stale && `${stale} changed`].filter(Boolean);
  return counts.length ? `${item.name} (${counts.join(", ")})` : item.name;
}

export function drawStudents(students, current, item, marks) {
  const rows = students.map((student) => {
    const [className, textContent] = standing(student, item, marks.shown(student, item));
    const name = element("span", { textContent: student.name });
    const row = element("li", {}, name, element("span", { className, textContent }));
    row.dataset.key = student.key;
    if (student === current) row.setAttribute("aria-current", "true");
    return row;
  });
  $("students").replaceChildren(...rows);
}

function standing(student, item, mark) {
  const text = `${mark.points}${mark.comment ? " ✎" : ""}`;
  if (mark.refusal) return ["failed", "not saved"];
  if (mark.stale) return ["pending", `${text} changed`];
  if (mark.points) return ["", text];
  if (needsMark(student, item)) return ["pending", `to mark${text}`];
  if (student.failed.includes(item.id)) return ["failed", `failed${text}`];
  return ["soft", text];
}

export function drawMark(student, item, mark, alikeCount) {
  $("who").textContent = student.name;
  $("grade").textContent = student.grade;
  $("notes").textContent = student.notes;
  $("criterion").textContent = item.criterion;
  $("stale").hidden = !mark.stale;
  $("worth").textContent = `of ${item.points}${item.by_hand ? "" : "; empty leaves it as graded"}`;
  for (const field of ["points", "comment"]) {
    // While someone types, "1." must not turn into "1".
    if ($(field).value !== mark[field] && !$(field).dataset.typing) $(field).value = mark[field];
  }
  $("share").hidden = !alikeCount;
  $("share").textContent = `Give this comment to ${alikeCount} more who are wrong in the same way`;
}

export function drawReusable(comments, reuse) {
  const rows = comments.map((mark, index) => {
    const key = index < 9 ? element("kbd", { textContent: `Alt+${index + 1}` }) : "";
    const points = element("b", { textContent: mark.points && `${mark.points} ` });
    const button = element("button", { onclick: () => reuse(mark) }, key, points, mark.comment);
    return element("li", {}, button);
  });
  $("reusable").replaceChildren(...rows);
}

export function drawProblems(marks, goTo) {
  const refused = marks.edits.filter((edit) => edit.refusal);
  const lines = refused.map((edit) => {
    const show = element("button", { textContent: "Show", onclick: () => goTo(edit) });
    return element("p", {}, `Not saved. ${edit.refusal} `, show);
  });
  if (marks.trouble) lines.unshift(element("p", { textContent: marks.trouble }));
  $("problems").replaceChildren(...lines);
  const waiting = marks.trouble || refused.length ? "Not saved" : "Saving…";
  $("saving").textContent = marks.edits.length ? waiting : "All saved";
}

// `html` is from templates/work.html.
export function drawWork(html) {
  const { content } = element("template", { innerHTML: html });
  $("work").replaceChildren(content.getElementById("their-work") ?? "");
  $("result").replaceChildren(content.getElementById("their-result") ?? "");
  $("work").scrollTop = 0;
}
