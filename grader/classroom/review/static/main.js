// Where the marker is, and what each key and click does.

import * as choices from "./choices.js";
import * as draw from "./draw.js";
import { $ } from "./draw.js";
import { Marks, request } from "./marks.js";

const PAUSE_MS = 400; // in typing, after which it is saved
const FIELDS = [$("points"), $("comment")];

const marks = new Marks();
const place = new URLSearchParams(location.hash.slice(1)); // so that a reload comes back to it
const reusable = new Map(); // by item
let listed = []; // the students' keys. Marking one doesn't take them off the list
let workShown = "";
let pause;

const studentAt = (key) => marks.sheet.students.find((each) => each.key === key);
const student = () => studentAt(place.get("student")) ?? marks.sheet.students[0];
const itemAt = (id) => marks.sheet.items.find((each) => each.id === id);
const item = () => itemAt(place.get("item")) ?? marks.sheet.items[0];
const typed = () => ({ points: $("points").value, comment: $("comment").value });

function redraw() {
  draw.drawProblems(marks, (edit) => go({ student: edit.student, item: edit.item }));
  if (!marks.sheet) return;
  const { items, students } = marks.sheet;
  const labels = items.map((each) => [each.id, draw.itemLabel(each, students)]);
  draw.drawOptions($("item"), labels, item().id);
  draw.drawOptions($("filter"), choices.filters(marks.sheet), $("filter").value || "all");
  const keys = new Set(listed);
  draw.drawStudents(students.filter((each) => keys.has(each.key)), student(), item(), marks);
  const alike = choices.alike(marks.sheet, student(), item());
  draw.drawMark(student(), item(), marks.shown(student(), item()), alike.length);
  draw.drawReusable(comments(), reuse);
  const left = students.filter((each) => each.unmarked.length).length;
  $("progress").textContent = `${left} of ${students.length} students still need a mark`;
  showWork();
}

function comments() {
  if (!reusable.has(item().id)) reusable.set(item().id, []);
  const known = reusable.get(item().id);
  // The current student's comment may be half written.
  const others = marks.sheet.students.filter((each) => each !== student());
  choices.learnComments(known, others.map((each) => marks.shown(each, item())));
  return known;
}

async function showWork() {
  const { submission, work } = student();
  const path = `work?${new URLSearchParams({ submission, work, item: item().id })}`;
  if (path === workShown) return;
  workShown = path;
  draw.drawWork(""); // never one student's work beside another's name
  try {
    const html = await request(path);
    if (path === workShown) draw.drawWork(html);
  } catch (error) {
    workShown = "";
    $("work").textContent = error.message;
  }
}

function relist() {
  const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const filters = choices.filters(marks.sheet);
  const [, , fits] = filters.find(([name]) => name === $("filter").value) ?? filters[0];
  const isFound = (each) => fold(`${each.name} ${each.key}`).includes(fold($("search").value));
  const students = marks.sheet.students.filter((each) => fits(each, item()) && isFound(each));
  listed = students.map((each) => each.key);
}

function go(to, focus = true) {
  save();
  for (const [name, value] of Object.entries(to)) place.set(name, value);
  history.replaceState(null, "", `#${place}`);
  if (to.item) relist();
  redraw();
  document.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  if (focus) $("points").select();
}

function save() {
  clearTimeout(pause);
  for (const field of FIELDS) delete field.dataset.typing;
  if (marks.edits.length) marks.sync();
}

function stepStudent(by) {
  go({ student: listed[listed.indexOf(student().key) + by] ?? student().key });
}

function stepItem(by) {
  const { items } = marks.sheet;
  go({ item: (items[items.indexOf(item()) + by] ?? item()).id });
}

function nextToMark() {
  const { students } = marks.sheet;
  const after = students.indexOf(student()) + 1;
  const isOpen = (each) => {
    const mark = marks.shown(each, item());
    return mark.stale || (choices.needsMark(each, item()) && !mark.points);
  };
  const next = [...students.slice(after), ...students.slice(0, after)].find(isOpen);
  go({ student: (next ?? student()).key });
}

function saveAndGoOn() {
  const mark = marks.shown(student(), item());
  if (mark.stale || mark.refusal) marks.edit(student(), item(), mark);
  stepStudent(1);
}

function reuse({ points, comment }) {
  marks.edit(student(), item(), { points: points || typed().points, comment });
  go({});
}

// Their points stay as they are, and so does what they were told before.
function share() {
  const comment = typed().comment.trim();
  for (const other of comment ? choices.alike(marks.sheet, student(), item()) : []) {
    const mark = marks.shown(other, item());
    const changed = { points: mark.points, comment: choices.withComment(mark.comment, comment) };
    marks.edit(other, item(), changed);
  }
  go({});
}

function dropRefused() {
  marks.drop(student(), item());
  go({});
}

// None is a plain letter, or a comment typed into the wrong box would change marks.
const POINTS_KEYS = {
  ArrowDown: () => stepStudent(1),
  ArrowUp: () => stepStudent(-1),
  PageDown: () => stepItem(1),
  PageUp: () => stepItem(-1),
};
const ALT_KEYS = { KeyN: nextToMark, KeyS: share, KeyF: () => $("search").select() };

function actionOf({ key, code, target, altKey, shiftKey }) {
  if (key === "Enter" && !shiftKey) return saveAndGoOn;
  if (key === "Escape") return dropRefused;
  if (target !== $("points")) return null;
  if (!altKey) return POINTS_KEYS[key];
  const comment = code.startsWith("Digit") && comments()[code.at(-1) - 1];
  return comment ? () => reuse(comment) : ALT_KEYS[code];
}

function listen() {
  for (const field of FIELDS) {
    field.addEventListener("input", () => {
      field.dataset.typing = "yes";
      marks.edit(student(), item(), typed());
      $("saving").textContent = "Saving…";
      clearTimeout(pause);
      pause = setTimeout(() => marks.sync(), PAUSE_MS);
    });
    field.addEventListener("blur", save);
    field.addEventListener("keydown", (event) => {
      const action = event.isComposing ? null : actionOf(event);
      if (!action) return;
      event.preventDefault();
      action();
    });
  }
  const narrow = (focus) => {
    relist();
    go(listed.length && !listed.includes(student().key) ? { student: listed[0] } : {}, focus);
  };
  $("search").addEventListener("input", () => narrow(false));
  $("search").addEventListener("keydown", ({ key }) => key === "Enter" && go({}));
  $("filter").addEventListener("change", () => narrow(true));
  $("item").addEventListener("change", () => go({ item: $("item").value }));
  $("students").addEventListener("mousedown", (event) => {
    const row = event.target.closest("li");
    if (!row) return;
    event.preventDefault(); // or the click would take the focus from the points
    go({ student: row.dataset.key });
  });
  $("save").addEventListener("click", saveAndGoOn);
  $("share").addEventListener("click", share);
  addEventListener("beforeunload", (event) => marks.edits.length && event.preventDefault());
}

let started = false;
marks.addEventListener("change", () => {
  if (started || !marks.sheet) return redraw();
  started = true;
  listen();
  go({ student: student().key, item: item().id });
});
addEventListener("focus", () => marks.sync());
marks.sync();
