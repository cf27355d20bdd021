// What the page offers, worked out from the sheet: which students to list.

import { fold, wordsOf } from "../search.js";

export const needsMark = (student, item) => student.unmarked.includes(item.id);
export const isMine = (student) => student.is_mine;
export const isStale = (student, item) => Boolean(student.marks[item.id]?.stale);

// Each is [name, label, test]. The page starts with the first.
export function filters(sheet) {
  const share = sheet.students.some(isMine) ? [["mine", "My share", isMine]] : [];
  return [
    ...share,
    ["all", "Everyone", () => true],
    ["unmarked", "Still to mark", needsMark],
    ["stale", "To confirm", isStale],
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

// The students who have each typed word somewhere in their name or key.
export function found(students, typed) {
  const words = wordsOf(typed);
  const fits = ({ name, key }) => words.every((word) => fold(`${name} ${key}`).includes(word));
  return students.filter(fits);
}

// Of those who were found, the one who is certainly meant: "ana" is Ana, though it finds Diana.
export function meant(students, typed) {
  if (students.length === 1) return students[0];
  const words = wordsOf(typed);
  const isExact = ({ name, key }) => words.every((word) => wordsOf(`${name} ${key}`).includes(word));
  const exact = students.filter(isExact);
  return exact.length === 1 ? exact[0] : null;
}
