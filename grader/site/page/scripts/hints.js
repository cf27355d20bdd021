// Hints, one at a time. The engine puts those for a failing function first.

import { find, make, onPress } from "./dom.js";
import { asHandedIn } from "./notebook.js";
import { read, write } from "./storage.js";

export function openHints(panel, work, grader) {
  const { name } = work.workspace;
  const [list, button, status] = ["ol", "button", "[role=status]"].map((part) => find(part, panel));
  const given = read(["hints", name]) ?? []; // as texts, since an update may renumber them
  const left = () => Math.max(0, panel.dataset.count - given.length);

  list.append(...given.map(drawHint));
  status.textContent = `${left()} left`;
  onPress(button, async () => {
    status.textContent = "Finding one…";
    try {
      const hints = await grader.hints(name, asHandedIn(work.workspace, work.files));
      const hint = hints.find(({ text }) => !given.includes(text));
      if (hint) {
        given.push(hint.text);
        write(["hints", name], given);
        list.append(drawHint(hint.text));
      }
      status.textContent = hint ? `${left()} left` : "There are no more hints.";
      button.scrollIntoView({ block: "nearest" });
    } catch (error) {
      status.textContent = error.message;
    }
  });
}

function drawHint(text) {
  const parts = text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? make("code", {}, part) : part));
  return make("li", {}, ...parts);
}
