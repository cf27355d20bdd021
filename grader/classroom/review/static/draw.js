// Drawing. Whatever a student wrote goes in as text, apart from the server's escaped HTML.

import { isStale, needsMark } from "./choices.js";
import { meaningOf } from "./comments.js";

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
  const left = students.filter((student) => needsMark(student, item) && !isStale(student, item)).length;
  const stale = students.filter((student) => isStale(student, item)).length;
  const counts = [left && `${left} to mark`, stale && `${stale} to confirm`].filter(Boolean);
  return counts.length ? `${item.name} (${counts.join(", ")})` : item.name;
}

export function drawStudents(students, current, item, marks) {
  const rows = students.map((student) => {
    const [className, textContent] = standing(student, item, marks);
    const name = element("span", { textContent: student.name });
    const row = element("li", {}, name, element("span", { className, textContent }));
    row.dataset.key = student.key;
    if (student === current) row.setAttribute("aria-current", "true");
    return row;
  });
  $("students").replaceChildren(...rows);
}

function standing(student, item, marks) {
  const mark = marks.shown(student, item);
  const isUnsent = mark !== marks.saved(student, item);
  const text = `${mark.points}${mark.comment ? " ✎" : ""}`;
  if (mark.refusal || (isUnsent && marks.failure)) return ["failed", "not saved"];
  if (mark.stale) return ["pending", `${text} to confirm`];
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
  $("stale").textContent = `Since this mark was given, ${mark.stale}. Enter confirms it.`;
  const marker = (mark.points || mark.comment) && student.markers[item.id];
  $("marker").textContent = marker ? `Marked by ${marker}.` : "";
  $("item-name").textContent = item.name;
  $("worth").textContent = worthOf(student, item);
  for (const field of ["points", "comment"]) {
    // While someone types, "1." must not turn into "1".
    if ($(field).value === mark[field] || $(field).dataset.typing) continue;
    $(field).value = mark[field];
    if (field === "points" && document.activeElement === $(field)) $(field).select();
  }
  $("share").hidden = !alikeCount;
  $("share").textContent = `Give this comment to ${alikeCount} more who are wrong in the same way`;
}

function worthOf(student, item) {
  if (item.id === "exercise/bonus") return "on top of the other points";
  return `of ${item.points}${item.extra ? " extra" : ""}${whenEmpty(student, item)}`;
}

function whenEmpty(student, item) {
  if (item.id === "total") return ", in place of all the items' points";
  if (student.by_model.includes(item.id)) return "; empty leaves the model's mark";
  return item.by_hand ? "" : "; empty leaves it as graded";
}

// Takes the boxes away and says why, or with no reason brings them back.
export function drawNobody(why) {
  $("mark").hidden = Boolean(why);
  for (const field of ["points", "comment"]) $(field).disabled = Boolean(why);
  if (!why) return;
  drawWork("");
  $("work").append(element("p", { className: "pending", textContent: why }));
}

export function focusPoints() {
  $("points").focus();
  $("points").select();
}

export function scrollWork(pages) {
  // On a narrow screen it is the whole page that scrolls.
  const box = $("work").scrollHeight > $("work").clientHeight ? $("work") : document.documentElement;
  box.scrollBy(0, 0.9 * pages * box.clientHeight);
}

// A comment that nobody has any more can be taken off the list.
export function drawReusable(comments, inUse, { reuse, forget }) {
  const used = new Set(inUse.map(meaningOf));
  const rows = comments.flatMap((mark, index) => {
    if (!mark) return [];
    const key = index < 9 ? element("kbd", { textContent: `Alt+${index + 1}` }) : "";
    const points = element("b", { textContent: mark.points && `${mark.points} ` });
    const give = element("button", { onclick: () => reuse(index) }, key, points, mark.comment);
    const remove = element("button", { className: "remove", onclick: () => forget(index) }, "Remove");
    return element("li", {}, give, used.has(meaningOf(mark)) ? "" : remove);
  });
  drawIfNew($("reusable"), rows);
}

export function drawProblems(marks, { show, drop, settleLost }) {
  const button = (textContent, onclick) => element("button", { textContent, onclick });
  const { failure, trouble } = marks;
  const lines = [];
  if (failure?.hasLostMarks) {
    const restore = button("Put them back", () => settleLost(true));
    const accept = button("Go on without them", () => settleLost(false));
    lines.push(element("p", {}, `${failure.message}\n`, restore, " ", accept));
  } else if (failure || trouble) {
    lines.push(element("p", {}, failure?.message ?? trouble));
  }
  for (const edit of marks.edits.filter((each) => each.refusal || failure)) {
    const student = marks.sheet.students.find((each) => each.key === edit.student);
    const item = marks.sheet.items.find((each) => each.id === edit.item);
    const whose = `${student?.name ?? edit.student}, ${item?.name ?? edit.item}`;
    const given = `${edit.points} ${edit.comment}`.trim() || "no mark";
    const said = `Not saved: ${whose}: ${given}${edit.refusal ? `\n${edit.refusal.message}` : ""} `;
    const action = student && item ? button("Show", () => show(edit)) : button("Drop", () => drop(edit));
    lines.push(element("p", {}, said, action));
  }
  drawIfNew($("problems"), lines);
  drawSaving(marks);
}

export function drawSaving({ edits, failure }) {
  const isStuck = failure || edits.some((edit) => edit.refusal);
  const waiting = isStuck ? "Not saved" : "Saving…";
  $("saving").textContent = edits.length ? waiting : failure ? "Can't save" : "All saved";
}

// A button that is made anew between the press and the release would lose its click.
function drawIfNew(box, children) {
  const isSame = (child, index) => child.isEqualNode(box.children[index]);
  const isAsDrawn = children.length === box.children.length && children.every(isSame);
  if (!isAsDrawn) box.replaceChildren(...children);
}

// `html` is from templates/work.html.
export function drawWork(html) {
  const { content } = element("template", { innerHTML: html });
  $("work").replaceChildren(content.getElementById("their-work") ?? "");
  $("result").replaceChildren(content.getElementById("their-result") ?? "");
  $("work").scrollTop = 0;
}
