// The class as the server last told it, and the edits that it has not yet taken.
//
// The page never waits for the server, or quick typing would land on the wrong student. An edit
// says which mark it was made over, so the server can refuse one that would undo another tab's.

import { request } from "./server.js";

const NO_MARK = { points: "", comment: "", stale: "" };
const RETRY_MS = 2000;

export class Marks extends EventTarget {
  sheet = null; // see sheet.py
  failure = null; // the error that keeps every edit from being saved
  trouble = ""; // why the folder's other files are behind
  #edits = new Map();
  #seen = new Map(); // each place's mark and work, as the marker last met or left them
  #queue = Promise.resolve();
  #retry;

  get edits() {
    return [...this.#edits.values()];
  }

  saved(student, item) {
    return student.marks[item.id] ?? NO_MARK;
  }

  shown(student, item) {
    return this.#edits.get(keyOf(student.key, item.id)) ?? this.saved(student, item);
  }

  // The marker has come to this mark. What others do to it from now on is a conflict.
  meet(student, item) {
    const key = keyOf(student.key, item.id);
    if (this.#edits.has(key)) return;
    this.#seen.set(key, { over: this.saved(student, item), work: student.work });
  }

  // `stale` and `before` are as in edits.py. A conflict outlasts any edit, until it is settled.
  edit(student, item, { points, comment, stale = "", before = null }) {
    const key = keyOf(student.key, item.id);
    if (!this.#seen.has(key)) this.meet(student, item);
    const refusal = this.#edits.get(key)?.refusal;
    const edit = { student: student.key, item: item.id, points, comment, stale, before };
    this.#edits.set(key, { ...edit, refusal: refusal?.is_conflict ? refusal : null });
  }

  // Settles a conflict for this tab's mark, or tries any other refused mark again.
  insist(student, item) {
    const key = keyOf(student.key, item.id);
    const edit = this.#edits.get(key);
    this.#edits.set(key, { ...edit, refusal: null, isRetried: !edit.refusal.is_conflict });
  }

  // Only an edit that was refused can be dropped. Any other may be on its way already.
  drop({ student, item }) {
    const key = keyOf(student, item);
    if (this.#edits.get(key)?.refusal) this.#edits.delete(key);
  }

  // Sends the edits, if there are any, and learns what others have changed.
  sync() {
    this.#queue = this.#queue.then(() => this.#exchange());
    return this.#queue;
  }

  async #exchange() {
    clearTimeout(this.#retry);
    const sent = this.edits.filter((edit) => !edit.refusal);
    try {
      const seen = (edit) => this.#seen.get(keyOf(edit.student, edit.item));
      const answer = await request("marks", sent.map((edit) => ({ ...edit, ...seen(edit) })));
      this.sheet = answer.sheet;
      this.trouble = answer.trouble;
      this.failure = null;
      sent.forEach((edit, index) => this.#settle(edit, answer.refusals[index]));
    } catch (error) {
      this.failure = error;
    }
    if (this.failure || this.trouble) this.#retry = setTimeout(() => this.sync(), RETRY_MS);
    this.dispatchEvent(new Event("change"));
  }

  #settle(sent, refusal) {
    const key = keyOf(sent.student, sent.item);
    const student = this.sheet.students.find((each) => each.key === sent.student);
    // It is this tab's own mark now, or the one that the refusal shows.
    this.#seen.set(key, { over: student?.marks[sent.item] ?? NO_MARK, work: student?.work ?? "" });
    const latest = this.#edits.get(key);
    if (refusal && (latest === sent || refusal.is_conflict)) {
      this.#edits.set(key, { ...latest, refusal });
    } else if (latest === sent) {
      this.#edits.delete(key);
    }
  }
}

function keyOf(student, item) {
  return JSON.stringify([student, item]);
}
