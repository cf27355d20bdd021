// The class as the server last told it, and the edits that it has not yet taken.
//
// The page never waits for the server, or quick typing would land on the wrong student. An edit
// says which mark it was made over, so the server can refuse one that would undo another tab's.

const NO_MARK = { points: "", comment: "", stale: false };

export class Marks extends EventTarget {
  sheet = null; // see sheet.py
  trouble = ""; // why the server can't be used
  #edits = new Map();
  #queue = Promise.resolve();

  get edits() {
    return [...this.#edits.values()];
  }

  saved(student, item) {
    return student.marks[item.id] ?? NO_MARK;
  }

  shown(student, item) {
    return this.#edits.get(keyOf(student.key, item.id)) ?? this.saved(student, item);
  }

  edit(student, item, { points, comment }) {
    const key = keyOf(student.key, item.id);
    const first = { over: this.saved(student, item), work: student.work };
    const { over, work } = this.#edits.get(key) ?? first;
    this.#edits.set(key, { student: student.key, item: item.id, points, comment, over, work });
  }

  // Only an edit that was refused can be dropped. Any other may be on its way already.
  drop(student, item) {
    if (this.shown(student, item).refusal) this.#edits.delete(keyOf(student.key, item.id));
  }

  // Sends the edits, if there are any, and learns what others have changed.
  sync() {
    this.#queue = this.#queue.then(() => this.#exchange());
    return this.#queue;
  }

  async #exchange() {
    const sent = this.edits.filter((edit) => !edit.refusal);
    try {
      const answer = await request("marks", sent);
      this.sheet = answer.sheet;
      this.trouble = answer.trouble;
      sent.forEach((edit, index) => this.#settle(edit, answer.refusals[index]));
    } catch (error) {
      this.trouble = error.message;
    }
    this.dispatchEvent(new Event("change"));
  }

  #settle(sent, refusal) {
    const key = keyOf(sent.student, sent.item);
    const latest = this.#edits.get(key);
    if (latest === sent && !refusal) {
      this.#edits.delete(key);
      return;
    }
    // Whoever has read a refusal and edits again means to replace what is there now.
    const student = this.sheet.students.find((each) => each.key === sent.student);
    const over = student?.marks[sent.item] ?? NO_MARK;
    this.#edits.set(key, { ...latest, over, work: student?.work ?? "", refusal });
  }
}

// The answer as JSON, or as text where nothing is posted.
export async function request(path, posted) {
  const headers = { "Content-Type": "application/json" };
  const options = posted ? { method: "POST", headers, body: JSON.stringify(posted) } : {};
  const response = await fetch(path, options).catch(() => {
    throw new Error("grade review has stopped, so nothing can be saved. Start it again.");
  });
  if (!response.ok) throw new Error(await response.text());
  return posted ? response.json() : response.text();
}

function keyOf(student, item) {
  return JSON.stringify([student, item]);
}
