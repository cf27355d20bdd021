// A notebook is edited as one text, in which a `# %%` line starts each cell. This turns that text
// into a notebook and back. grader/notebook/plain_file.py writes the stub in the same way.

const MARKER = /^# %%(?: \[(markdown|raw)\])?(?: (\{.*\}))?\s*$/;
const GRADED_METADATA = ["otter", "tags"];
const KERNEL = { display_name: "Python 3", language: "python", name: "python3" };

/** The files as they are graded and downloaded. */
export function asHandedIn({ stubs, notebook }, files) {
  if (!notebook) return files;
  const { [stubs[0].name]: text, ...others } = files;
  return { [notebook]: toNotebook(text), ...others };
}

/** Each cell as { kind, metadata, start, lines }. `start` is the index of its first line. */
export function cellsOf(text) {
  const cells = [];
  const open = (start, kind = "code", metadata = {}) => cells.push({ kind, metadata, start, lines: [] });
  for (const [index, line] of text.split("\n").entries()) {
    const marker = readMarker(line);
    if (marker) {
      open(index + 1, marker.kind, marker.metadata);
      continue;
    }
    // Code that is typed under a text cell must not be taken for text.
    const isCode = line.trim() && !line.startsWith("#");
    if (cells.length ? isCode && cells.at(-1).kind !== "code" : line.trim()) open(index);
    cells.at(-1)?.lines.push(line);
  }
  return cells;
}

export function sourceOf({ kind, lines }) {
  const texts = kind === "code" ? lines : lines.map((line) => line.replace(/^# ?/, ""));
  return texts.join("\n").trimEnd();
}

/** For each line, what the editor's margin shows: a result speaks of "cell 4, line 2". */
export function marginOf(text) {
  const labels = [];
  for (const [index, { kind, start, lines }] of cellsOf(text).entries()) {
    if (kind === "code") lines.forEach((_, line) => (labels[start + line] = `${line + 1}`));
    labels[Math.max(start - 1, 0)] = `cell ${index + 1}`;
  }
  return labels;
}

/** The editor's text for a notebook's file, which messages call `name`. Outputs are left out. */
export function fromNotebook(name, content) {
  let blocks;
  try {
    blocks = JSON.parse(content).cells.map(blockOf);
  } catch {
    throw new Error(`${name} can't be read as a notebook. Save it again from Jupyter.`);
  }
  const split = blocks.findIndex((block) => cellsOf(block).length > 1);
  if (split < 0) return `${blocks.join("\n\n")}\n`;
  throw new Error(`Cell ${split + 1} of ${name} has a "# %%" line, which starts a cell here. Remove it.`);
}

function blockOf({ cell_type: kind, source, metadata }) {
  const graded = Object.entries(metadata ?? {}).filter(([key]) => GRADED_METADATA.includes(key));
  const kept = graded.filter(([, value]) => Object.keys(value ?? {}).length);
  if (metadata?.nbgrader?.grade_id) kept.push(["nbgrader", { grade_id: metadata.nbgrader.grade_id }]);
  const marker = ["# %%"];
  if (kind !== "code") marker.push(kind === "markdown" ? "[markdown]" : "[raw]");
  if (kept.length) marker.push(JSON.stringify(Object.fromEntries(kept)));
  const text = (Array.isArray(source) ? source.join("") : source).replace(/\r\n?/g, "\n").trimEnd();
  const lines = text.split("\n").map((line) => (kind === "code" ? line : line ? `# ${line}` : "#"));
  return [marker.join(" "), ...lines].join("\n");
}

function toNotebook(text) {
  const cells = cellsOf(text).map((cell) => ({
    cell_type: cell.kind,
    metadata: cell.metadata,
    source: sourceOf(cell),
    ...(cell.kind === "code" && { execution_count: null, outputs: [] }),
  }));
  const notebook = { cells, metadata: { kernelspec: KERNEL }, nbformat: 4, nbformat_minor: 4 };
  return `${JSON.stringify(notebook, null, 1)}\n`;
}

function readMarker(line) {
  const [found, kind, metadata = "{}"] = MARKER.exec(line) ?? [];
  try {
    return found && { kind, metadata: JSON.parse(metadata) };
  } catch {
    return { kind };
  }
}
