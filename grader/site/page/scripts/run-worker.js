// Runs a learner's file as a program, or their notebook's cells, in its exercise's folder. run.js starts it.

import { watchDownloads } from "../runtime/downloads.js";
import { Exit, Interpreter } from "../runtime/interpreter.js";
import { download } from "../runtime/packs.js";

const FOLDER = "/exercise";
const ENTER = `
  import linecache, os, re, runpy, sys, traceback

  def print_error(error):
      frames = error.__traceback__
      while frames and not frames.tb_frame.f_code.co_filename.startswith(("${FOLDER}", "cell ")):
          frames = frames.tb_next
      sys.stdout.flush()
      traceback.print_exception(error.with_traceback(frames))

  os.chdir("${FOLDER}")
  sys.path.insert(0, "${FOLDER}")
  sys.argv = [script]`;
const RUN_FILE = `
  try:
      runpy.run_path(os.path.abspath(script), run_name="__main__")
  except SystemExit as end:
      if isinstance(end.code, str):
          print(end.code)
  except BaseException as error:
      print_error(error)`;
// As in Jupyter, a cell shows its last value, and one that fails doesn't stop the next.
const RUN_CELLS = String.raw`
  import ast, pprint, types
  from pyodide.code import eval_code

  def without_magics(code):
      try:
          ast.parse(code)
      except SyntaxError:
          magic = re.compile(r"^([ \t]*)([%!].*)", re.MULTILINE)
          for _, line in magic.findall(code):
              print(f"(Run skips {line}. Grade reads such lines.)")
          return magic.sub(r"\1pass", code)
      return code

  notebook = sys.modules["__main__"] = types.ModuleType("__main__")
  notebook.display = lambda *values: print(*map(pprint.pformat, values), sep="\n")
  for number, code in enumerate(cells, 1):
      place = f"cell {number}"
      linecache.cache[place] = len(code), None, code.splitlines(True), place
      try:
          value = eval_code(without_magics(code), vars(notebook), filename=place)
          if value is not None:
              print(f"Out, {place}:", pprint.pformat(value, sort_dicts=False), sep="\n")
      except BaseException as error:
          print_error(error)`;

async function run({ name, files, cells, maxCharacters }) {
  const [interpreter, course] = await Promise.all([Interpreter.start(), download("course")]);
  const prefix = `exercises/${name}/`;
  const own = course.filter(([path]) => path.startsWith(prefix));
  interpreter.write(FOLDER, own.map(([path, bytes]) => [path.slice(prefix.length), bytes.slice()]));
  interpreter.write(FOLDER, Object.entries(files));

  const { pyodide } = interpreter;
  const write = printer(maxCharacters);
  pyodide.setStdin({ read: () => 0 });
  pyodide.setStdout({ write, isatty: true });
  pyodide.setStderr({ write });
  pyodide.globals.set("script", `${name}.py`);
  pyodide.globals.set("cells", pyodide.toPy(cells));
  for (const code of [ENTER, cells ? RUN_CELLS : RUN_FILE, "sys.stdout.flush(); sys.stderr.flush()"]) {
    pyodide.runPython(code);
  }
}

function printer(room) {
  const decoder = new TextDecoder();
  return (bytes) => {
    if (room < 0) return bytes.length;
    const text = decoder.decode(bytes, { stream: true });
    postMessage({ type: "printed", text: text.slice(0, room) });
    room -= text.length;
    if (room < 0) postMessage({ type: "flooded" });
    return bytes.length;
  };
}

onmessage = ({ data }) =>
  Promise.race([watchDownloads(), run(data)]).then(
    () => postMessage({ type: "ended" }),
    (error) => postMessage({ type: error instanceof Exit ? "ended" : "broken", message: error.message }),
  );
