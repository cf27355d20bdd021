// Giving a comment again: by its key, or to a whole group.

import { FOLDER } from "./server.js";

// An item's comments, each in the place of its key. The browser keeps them, so none ever moves.
export class Reusable {
  #name;
  #known = []; // with null for a key that is free again

  constructor(item) {
    this.#name = `review ${FOLDER} ${item.id}`;
  }

  // Adds the comments of these marks, and returns them all.
  learn(marks) {
    this.#load();
    const seen = new Set(this.#known.filter(Boolean).map(meaningOf));
    const before = seen.size;
    for (const { points, comment, refusal } of marks) {
      if (!comment.trim() || refusal || seen.has(meaningOf({ points, comment }))) continue;
      seen.add(meaningOf({ points, comment }));
      const free = this.#known.indexOf(null);
      this.#known[free < 0 ? this.#known.length : free] = { points, comment };
    }
    if (seen.size > before) this.#store();
    return this.#known;
  }

  forget(index) {
    this.#known[index] = null;
    this.#store();
  }

  // Where the browser keeps nothing, the keys hold until the page is left.
  #load() {
    try {
      this.#known = JSON.parse(localStorage.getItem(this.#name)) ?? this.#known;
    } catch {}
  }

  #store() {
    try {
      localStorage.setItem(this.#name, JSON.stringify(this.#known));
    } catch {}
  }
}

// The same before and after the server has tidied it.
export function meaningOf({ points, comment }) {
  return `${parseFloat(points.replace(",", "."))} ${comment.trim().replace(/\s+/g, " ")}`;
}

export const linesOf = (comment) => comment.trim().split("\n").map((line) => line.trim());

// Another student's comment with `given` in it, and without the lines of its earlier versions.
export function withComment(existing, given, earlierLines) {
  const replaced = new Set([...earlierLines, ...linesOf(given)].filter(Boolean));
  const own = existing.split("\n").filter((line) => !replaced.has(line.trim()));
  return `${own.join("\n").trim()}\n${given}`.trim();
}
