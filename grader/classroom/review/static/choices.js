// What the page offers, worked out from the sheet: which students to list, and which comments.

export const needsMark = (student, item) => student.unmarked.includes(item.id);
export const isStale = (student, item) => Boolean(student.marks[item.id]?.stale);

// Each is [name, label, test].
export function filters(sheet) {
  return [
    ["all", "Everyone", () => true],
    ["unmarked", "Still to mark", needsMark],
    ["stale", "Changed since marked", isStale],
    ["failed", "Failed this check", (student, item) => student.failed.includes(item.id)],
    ...sheet.groups.map((group) => [
      `group ${group.title}`,
      `${group.title} (${group.members.length})`,
      (student) => group.members.includes(student.key),
    ]),
  ];
}

// The others whose code is wrong in the same way. That says nothing of their essays.
export function alike(sheet, student, item) {
  const group = sheet.groups.find((each) => each.members.includes(student.key));
  if (!group || item.by_hand) return [];
  const members = new Set(group.members);
  const others = sheet.students.filter((other) => other !== student && members.has(other.key));
  return others.filter((other) => !isStale(other, item)); // a comment would confirm their mark
}

// Adds the comments of `marks` to `known`. None moves or goes, so each keeps its key.
export function learnComments(known, marks) {
  const seen = new Set(known.map(meaningOf));
  for (const mark of marks) {
    if (!mark.comment.trim() || mark.refusal || seen.has(meaningOf(mark))) continue;
    seen.add(meaningOf(mark));
    known.push(mark);
  }
}

// The same before and after the server has tidied it.
function meaningOf({ points, comment }) {
  return `${parseFloat(points.replace(",", "."))} ${comment.trim().replace(/\s+/g, " ")}`;
}

export function withComment(existing, comment) {
  if (existing.includes(comment)) return existing;
  return existing ? `${existing}\n${comment}` : comment;
}
