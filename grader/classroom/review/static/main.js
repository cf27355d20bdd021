// Where the marker is, and what each key and click does.

import { Changes } from "./changes.js";
import * as choices from "./choices.js";
import { linesOf, Reusable, withComment } from "./comments.js";
import * as draw from "./draw.js";
import { $ } from "./draw.js";
import { actionOf } from "./keys.js";
import { Marks } from "./marks.js";
import { onNewAddress, request } from "./server.js";

const PAUSE_MS = 400; // in typing, after which it is saved
const FIELDS = [$("points"), $("comment")];

const marks = new Marks();
const changes = new Changes(marks);
const place = new URLSearchParams(location.hash.slice(1)); // so that a reload comes back to it
const reusable = new Map(); // by item
const sharedLines = new Map(); // by mark. The server may not have heard of them yet
let listed = []; // the students' keys. Marking one doesn't take them off the list
let workShown = "";
let pause;

const studentAt = (key) => marks.sheet.students.find((each) => each.key === key);
const student = () => studentAt(place.get("student"));
const itemAt = (id) => marks.sheet.items.find((each) => each.id === id);
const item = () => itemAt(place.get("item"));
const typed = () => ({ points: $("points").value, comment: $("comment").value });

// The marker's share of the class while the list shows that, or else everyone.
function toMark() {
  const share = marks.sheet.students.filter(choices.isMine);
  return share.length && ["", "mine"].includes($("filter").value) ? share : marks.sheet.students;
}

function redraw() {
  draw.drawProblems(marks, { show, drop, settleLost });
  if (!marks.sheet) return;
  const { items, students } = marks.sheet;
  const labels = items.map((each) => [each.id, draw.itemLabel(each, students)]);
  draw.drawOptions($("item"), labels, item()?.id);
  const filters = choices.filters(marks.sheet);
  draw.drawOptions($("filter"), filters, $("filter").value || filters[0][0]);
  const left = toMark().filter((each) => each.unmarked.length).length;
  $("progress").textContent = `${left} of ${toMark().length} students still need a mark`;
  const keys = new Set(item() ? listed : []);
  draw.drawStudents(students.filter((each) => keys.has(each.key)), student(), item(), marks);
  if (drawIfNobody()) return;
  const alike = choices.alike(marks.sheet, student(), item());
  draw.drawMark(student(), item(), marks.shown(student(), item()), alike.length);
  const inUse = students.map((each) => marks.saved(each, item()));
  draw.drawReusable(comments(), [...inUse, ...marks.edits], actions);
  $("undo").disabled = !changes.canUndo;
  showWork();
}

// No mark can be typed unless it is plain whose it is, and for what.
function drawIfNobody() {
  let why = "";
  if (!item()) why = "This item is no longer in the exercise. Choose another.";
  else if (!student()) why = "This student is no longer in the class. Choose another.";
  if ($("search").value && !listed.length) why = "No student matches.";
  draw.drawNobody(why);
  if (why) workShown = "";
  return Boolean(why);
}

function comments() {
  if (!reusable.has(item().id)) reusable.set(item().id, new Reusable(item()));
  // The current student's comment may be half written.
  const others = marks.sheet.students.filter((each) => each !== student());
  return reusable.get(item().id).learn(others.map((each) => marks.shown(each, item())));
}

async function showWork() {
  const { key, work } = student();
  const path = `work?${new URLSearchParams({ student: key, work, item: item().id })}`;
  if (path === workShown) return;
  workShown = path;
  draw.drawWork(""); // never one student's work beside another's name
  try {
    const html = await request(path);
    if (path === workShown) draw.drawWork(html);
  } catch (error) {
    if (path !== workShown) return;
    workShown = "";
    $("work").textContent = error.message;
  }
}

function relist() {
  const filters = choices.filters(marks.sheet);
  const [, , fits] = filters.find(([name]) => name === $("filter").value) ?? filters[0];
  const students = marks.sheet.students.filter((each) => item() && fits(each, item()));
  listed = choices.found(students, $("search").value).map((each) => each.key);
}

function go(to, focus = true) {
  save();
  const hasMoved = Object.entries(to).some(([name, value]) => place.get(name) !== value);
  for (const [name, value] of Object.entries(to)) place.set(name, value);
  history.replaceState(null, "", `#${place}`);
  if (to.item) relist();
  if (hasMoved) changes.startVisit();
  if (hasMoved && student() && item()) marks.meet(student(), item());
  redraw();
  document.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  if (focus) draw.focusPoints();
}

function save() {
  clearTimeout(pause);
  for (const field of FIELDS) delete field.dataset.typing;
  if (marks.edits.length) marks.sync();
}

function show({ student, item }) {
  $("search").value = "";
  go({ student, item });
}

function drop(edit) {
  marks.drop(edit);
  go({});
}

async function settleLost(restore) {
  await request("lost-marks", { restore }).catch(() => {}); // the next exchange says what is wrong
  await marks.sync();
  if (student() && item()) marks.meet(student(), item());
  go({});
}

function stepStudent(by) {
  go({ student: listed[listed.indexOf(student().key) + by] ?? student().key });
}

function stepItem(by) {
  const { items } = marks.sheet;
  go({ item: (items[items.indexOf(item()) + by] ?? item()).id });
}

const actions = {
  nextStudent: () => stepStudent(1),
  previousStudent: () => stepStudent(-1),
  nextItem: () => stepItem(1),
  previousItem: () => stepItem(-1),
  scrollOn: () => draw.scrollWork(1),
  scrollBack: () => draw.scrollWork(-1),
  find: () => $("search").select(),

  nextToMark() {
    const students = toMark();
    const after = students.indexOf(student()) + 1;
    const isOpen = (each) => {
      const mark = marks.shown(each, item());
      return mark.stale || (choices.needsMark(each, item()) && !mark.points);
    };
    const next = [...students.slice(after), ...students.slice(0, after)].find(isOpen);
    go({ student: (next ?? student()).key });
  },

  saveAndGoOn() {
    const { points, comment, stale, refusal } = marks.shown(student(), item());
    if (refusal) marks.insist(student(), item());
    else if (stale) changes.give(item(), [[student(), { points, comment }]]);
    changes.startVisit();
    stepStudent(1);
  },

  cancel() {
    changes.cancel(student(), item());
    marks.meet(student(), item());
    go({});
  },

  undo() {
    const undone = changes.undo();
    if (undone) go({ student: undone.student, item: undone.item });
  },

  reuse(index) {
    const { points, comment } = comments()[index] ?? {};
    if (!comment) return;
    changes.give(item(), [[student(), { points: points || typed().points, comment }]]);
    go({});
  },

  forget(index) {
    reusable.get(item().id).forget(index);
    go({});
  },

  // Their points stay as they are, and so does whatever else they were told.
  share() {
    const comment = typed().comment.trim();
    const saved = marks.saved(student(), item()).comment;
    const mark = JSON.stringify([student().key, item().id]);
    const shared = sharedLines.get(mark) ?? [];
    const earlier = [...(student().earlier_lines[item().id] ?? []), ...linesOf(saved), ...shared];
    sharedLines.set(mark, [...shared, ...linesOf(comment)]);
    const others = comment ? choices.alike(marks.sheet, student(), item()) : [];
    const given = others.map((other) => {
      marks.meet(other, item());
      const own = marks.shown(other, item());
      return [other, { points: own.points, comment: withComment(own.comment, comment, earlier) }];
    });
    changes.give(item(), given);
    go({});
  },
};

function narrow(focus) {
  relist();
  const isLeftOut = listed.length && !listed.includes(place.get("student"));
  go(isLeftOut ? { student: listed[0] } : {}, focus);
}

// Enter takes only a student who is certain, since the points may follow without a look.
function searchKey(event) {
  if (event.altKey && event.code === "KeyF") {
    event.preventDefault();
    actions.find(); // again, after a search that found nobody
  }
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  const meant = choices.meant(listed.map(studentAt).filter(Boolean), $("search").value);
  if (event.key === "ArrowDown" && listed.length) go({ student: listed[0] });
  else if (meant) go({ student: meant.key });
  else if (!$("search").value) go({});
  else if (listed.length) $("matches").textContent = `${listed.length} match. Type more, or press ↓.`;
}

function listen() {
  for (const field of FIELDS) {
    field.addEventListener("input", () => {
      field.dataset.typing = "yes";
      changes.type(student(), item(), typed());
      draw.drawSaving(marks);
      clearTimeout(pause);
      pause = setTimeout(() => marks.sync(), PAUSE_MS);
    });
    field.addEventListener("blur", save);
    field.addEventListener("keydown", (event) => {
      const action = actionOf(event, actions);
      if (!action) return;
      event.preventDefault();
      action();
    });
  }
  $("search").addEventListener("input", () => {
    $("matches").textContent = "";
    narrow(false);
  });
  $("search").addEventListener("keydown", searchKey);
  $("search").addEventListener("blur", () => ($("matches").textContent = ""));
  $("filter").addEventListener("change", () => narrow(true));
  $("item").addEventListener("change", () => go({ item: $("item").value }));
  $("students").addEventListener("mousedown", (event) => {
    const row = event.target.closest("li");
    if (!row) return;
    event.preventDefault(); // or the click would take the focus from the points
    go({ student: row.dataset.key });
  });
  $("save").addEventListener("click", actions.saveAndGoOn);
  $("share").addEventListener("click", actions.share);
  $("undo").addEventListener("click", actions.undo);
  addEventListener("beforeunload", (event) => marks.edits.length && event.preventDefault());
}

function start() {
  listen();
  go({ student: (student() ?? toMark()[0]).key, item: (item() ?? marks.sheet.items[0]).id });
  marks.meet(student(), item());
}

let started = false;
marks.addEventListener("change", () => {
  if (started || !marks.sheet) return redraw();
  started = true;
  start();
});
addEventListener("focus", () => marks.sync());
onNewAddress(() => marks.sync());
marks.sync();
