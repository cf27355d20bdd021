// The editor, with a tab for each file.

import {
  basicSetup,
  classHighlighter,
  EditorState,
  EditorView,
  indentUnit,
  indentWithTab,
  keymap,
  lineNumbers,
  python,
  syntaxHighlighting,
} from "../editor.js";
import { find } from "./dom.js";
import { marginOf } from "./notebook.js";
import { openTabs } from "./tabs.js";

// CodeMirror's own way out lasts two seconds, which not everyone can make.
const WAY_OUT = [
  keymap.of([{ key: "Escape", run: (view) => (view.setTabFocusMode(true), true) }]),
  EditorView.updateListener.of(({ view, docChanged, focusChanged }) => {
    if (docChanged || focusChanged) view.setTabFocusMode(false);
  }),
];

export function openEditor(work, signal) {
  const { stubs, provided } = work.workspace;
  const views = [
    ...stubs.map(({ name }) => editableView(work, name)),
    ...provided.map(({ name, text }) => makeView(name, text, EditorState.readOnly.of(true))),
  ];
  const panel = find("#editor");
  const scrolls = new Map(); // a view that leaves the page forgets its own
  let current = null;
  openTabs(find("#file-tabs"), (tab, index) => {
    if (current) scrolls.set(current, current.scrollSnapshot());
    current = views[index];
    panel.setAttribute("aria-labelledby", tab.id);
    panel.replaceChildren(current.dom);
    if (scrolls.has(current)) current.dispatch({ effects: scrolls.get(current) });
  });
  find("#skip").onclick = () => {
    panel.scrollIntoView({ block: "center" });
    current.focus();
  };
  signal.addEventListener("abort", () => views.forEach((view) => view.destroy()));
}

function editableView(work, name) {
  let shown = work.files[name];
  const save = EditorView.updateListener.of(({ docChanged, state }) => {
    if (!docChanged) return;
    shown = state.doc.toString();
    if (shown !== work.files[name]) work.edit(name, shown);
  });
  const { notebook, stubs } = work.workspace;
  const forCells = notebook && name === stubs[0].name ? [cellNumbers(), EditorView.lineWrapping] : [];
  const view = makeView(name, shown, [save, keymap.of([indentWithTab]), WAY_OUT, forCells]);
  work.onChange(() => {
    if (shown === work.files[name]) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: work.files[name] } });
  });
  return view;
}

function cellNumbers() {
  const margins = new WeakMap(); // by version of the text
  const formatNumber = (number, { doc }) => {
    if (number > doc.lines) return "cell 99"; // CodeMirror is measuring the margin
    if (!margins.has(doc)) margins.set(doc, marginOf(doc.toString()));
    return margins.get(doc)[number - 1] ?? "";
  };
  return lineNumbers({ formatNumber });
}

function makeView(name, doc, more) {
  const attributes = { "aria-label": name, "aria-describedby": "keys", tabindex: "0" };
  const extensions = [
    basicSetup,
    name.endsWith(".py") ? python() : EditorView.lineWrapping,
    indentUnit.of("    "),
    syntaxHighlighting(classHighlighter),
    EditorView.contentAttributes.of(attributes),
    more,
  ];
  return new EditorView({ doc, extensions });
}
