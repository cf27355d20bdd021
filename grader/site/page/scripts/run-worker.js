// Runs a learner's file as a program, in its exercise's folder. run.js starts it.

import { Exit, Interpreter } from "../runtime/interpreter.js";
import { download } from "../runtime/packs.js";

const FOLDER = "/exercise";
const RUN = `
  import os, runpy, sys, traceback

  os.chdir("${FOLDER}")
  sys.path.insert(0, "${FOLDER}")
  sys.argv = [script]
  try:
      runpy.run_path(os.path.abspath(script), run_name="__main__")
  except SystemExit as end:
      if isinstance(end.code, str):
          print(end.code)
  except BaseException as error:
      frames = error.__traceback__
      while frames and not frames.tb_frame.f_code.co_filename.startswith("${FOLDER}"):
          frames = frames.tb_next
      traceback.print_exception(error.with_traceback(frames))
  sys.stdout.flush()
  sys.stderr.flush()`;

async function run({ name, files, maxCharacters }) {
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
  pyodide.runPython(RUN);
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
  run(data).then(
    () => postMessage({ type: "ended" }),
    (error) => postMessage({ type: error instanceof Exit ? "ended" : "broken", message: error.message }),
  );
