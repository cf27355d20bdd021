// A quiz's form. It writes ANSWERS into the learner's file, and the engine marks that file.

import { find, findAll } from "./dom.js";

const ASSIGNMENT = /^(ANSWERS\b[^=\n]*= *)\{(?:#.*$|[^#}])*\}/gm;
const ENTRY = /(-?\d+)\s*:\s*["']\s*([a-z])\s*["']/gi;

export class Quiz {
  #questions;
  #work;
  #name;
  #explained = {}; // by question: { letter, check }

  constructor(form, work) {
    this.#questions = findAll("fieldset", form);
    this.#work = work;
    this.#name = work.workspace.stubs[0].name;
    form.onchange = () => work.edit(this.#name, withAnswers(work.files[this.#name], this.#chosen()));
    form.onsubmit = (event) => event.preventDefault();
    work.onChange(() => this.#draw());
    this.#draw();
  }

  /** Only a self-study site has the checks that mark a question. */
  explain(report, files) {
    const letters = answersIn(files[this.#name]);
    for (const { dataset } of this.#questions) {
      const check = report.checks.find(({ kind, name }) => kind === "quiz" && name === dataset.check);
      this.#explained[dataset.number] = { letter: letters[dataset.number], check };
    }
    this.#draw();
  }

  #chosen() {
    const letter = (question) => find(":checked", question)?.value ?? "?";
    return this.#questions.map((question) => [question.dataset.number, letter(question)]);
  }

  #draw() {
    const letters = answersIn(this.#work.files[this.#name]);
    for (const question of this.#questions) {
      const { number } = question.dataset;
      for (const input of findAll("input", question)) input.checked = input.value === letters[number];
      const { letter, check } = this.#explained[number] ?? {};
      const outcome = find(".outcome", question);
      outcome.hidden = !check?.message || letter !== letters[number];
      outcome.textContent = check?.message ?? "";
      outcome.dataset.verdict = check?.verdict ?? "";
    }
  }
}

const lastAssignment = (source) => [...source.matchAll(ASSIGNMENT)].at(-1);

function answersIn(source) {
  const entries = (lastAssignment(source)?.[0] ?? "").replace(/#.*/g, "").matchAll(ENTRY);
  return Object.fromEntries([...entries].map(([, number, letter]) => [number, letter.toLowerCase()]));
}

/** The rest of the file stays as it is. */
function withAnswers(source, answers) {
  const lines = answers.map(([number, letter]) => `    ${number}: "${letter}",\n`);
  const dict = `{\n${lines.join("")}}`;
  const found = lastAssignment(source);
  if (!found) return `${source.trimEnd()}\nANSWERS = ${dict}\n`;
  return source.slice(0, found.index) + found[1] + dict + source.slice(found.index + found[0].length);
}
