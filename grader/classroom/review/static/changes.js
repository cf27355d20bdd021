// The marker's changes, step by step, so that each can be undone.

// A step is a list of { student, item, before }. Students and items go by their keys and ids.
export class Changes {
  #marks;
  #steps = [];
  #visitStart = 0; // how many steps there were when the marker came to this mark
  #typing = null; // the step that further typing belongs to

  constructor(marks) {
    this.#marks = marks;
  }

  get canUndo() {
    return this.#steps.length > 0;
  }

  startVisit() {
    this.#visitStart = this.#steps.length;
    this.#typing = null;
  }

  type(student, item, typed) {
    if (!this.#typing) {
      this.#typing = [this.#asItIs(student, item)];
      this.#steps.push(this.#typing);
    }
    this.#marks.edit(student, item, { ...typed, before: this.#typing[0].before });
  }

  // Each is [student, { points, comment }].
  give(item, given) {
    if (!given.length) return;
    this.#typing = null;
    this.#steps.push(given.map(([student]) => this.#asItIs(student, item)));
    for (const [student, mark] of given) this.#marks.edit(student, item, mark);
  }

  // Undoes the last step, and returns the place of its first mark.
  undo() {
    const step = this.#steps.pop() ?? [];
    this.#visitStart = Math.min(this.#visitStart, this.#steps.length);
    this.#typing = null;
    for (const change of step) this.#putBack(change);
    return step[0];
  }

  // Gives the mark back what it had when the marker came to it, or before what was refused.
  cancel(student, item) {
    const { refusal, before, isRetried } = this.#marks.shown(student, item);
    const isHere = (change) => change.student === student.key && change.item === item.id;
    const visit = this.#steps.splice(this.#visitStart);
    this.#steps.push(...visit.filter((step) => !step.some(isHere)));
    this.#typing = null;
    const place = { student: student.key, item: item.id };
    const first = visit.flat().find(isHere)?.before ?? ((refusal || isRetried) && before);
    if (refusal?.is_conflict) {
      // No undo may bring back what this tab had before the other's mark.
      this.#steps = this.#steps.filter((step) => !step.some(isHere));
      this.startVisit();
    }
    if (first && !refusal?.is_conflict) this.#putBack({ ...place, before: first });
    else this.#marks.drop(place);
  }

  #asItIs(student, item) {
    const shown = this.#marks.shown(student, item);
    const { points, comment, stale } = shown.refusal ? this.#marks.saved(student, item) : shown;
    return { student: student.key, item: item.id, before: { points, comment, stale } };
  }

  #putBack({ student: key, item: id, before }) {
    const student = this.#marks.sheet.students.find((each) => each.key === key);
    if (student) this.#marks.edit(student, { id }, before);
  }
}
