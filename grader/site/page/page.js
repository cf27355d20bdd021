import { basicSetup, EditorView, indentWithTab, keymap, python } from "./editor.js";
import { Grader } from "./runtime/grading.js";
import { keepOffline } from "./runtime/offline.js";

const [exercise, button, progress, parent, result] = document.querySelectorAll("[id]");
const grader = new Grader({ onProgress: (share) => (progress.value = share) });
const extensions = [basicSetup, python(), keymap.of([indentWithTab])];
const editor = new EditorView({ parent, extensions });
const stubs = await (await fetch("stubs.json")).json();

function open() {
  editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: stubs[exercise.value] } });
  grader.prepare(exercise.value);
}

async function grade() {
  const files = { [`${exercise.value}.py`]: editor.state.doc.toString() };
  const onResult = ({ id, verdict }) => (result.textContent = `${id}: ${verdict}`);
  try {
    result.innerHTML = (await grader.grade(exercise.value, files, { onResult })).html;
  } catch (error) {
    result.textContent = error.message;
  }
}

exercise.onchange = open;
button.onclick = grade;
open();
grader.ready.then(keepOffline); // by then the large files are in the browser's cache
