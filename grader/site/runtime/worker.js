// The worker in which Python runs. grading.js starts it, and is the only one that talks to it.

import { watchDownloads } from "./downloads.js";
import { Interpreter } from "./interpreter.js";
import { download } from "./packs.js";
import { Processes } from "./processes.js";

const PREPARE = {
  engine: `
    import sys
    sys.path[:] = [*filter(None, sys.path), "/site-packages"]
    sys.dont_write_bytecode = True
    import grader.sandbox.child.browser, grader.sandbox.launchers.browser.checker_host
    import dataclasses, datetime, json, pathlib, pickle, random, string, tempfile`,
  child: `
    grader.sandbox.child.browser.prepare_template()`,
  checker: `
    from grader.engine.checker import ENTRY
    grader.sandbox.launchers.browser.checker_host.prepare_template(ENTRY)`,
};

const STEPS = 5; // of starting

const tell = (type, fields) => postMessage({ type, ...fields });

async function start() {
  let done = 0;
  const step = (value) => (tell("starting", { share: ++done / STEPS }), value);
  const [engine, libraries, grade, course] = await Promise.all([
    Interpreter.start().then(step),
    download("libraries").then(step),
    download("engine"),
    download("course"),
  ]);
  for (const folder of ["/scratch", "/checkers"]) engine.files.mkdir(folder);
  engine.write("/site-packages", [...libraries, ...grade]);
  engine.pyodide.runPython(PREPARE.engine);
  const snapshot = step(engine.pyodide.makeMemorySnapshot()); // before it has seen the course
  engine.write("/course", course);

  const template = async (name, readable, writable) => {
    const interpreter = await Interpreter.start(snapshot);
    interpreter.mount(engine, [...readable, ...writable]);
    interpreter.connect();
    interpreter.pyodide.runPython(PREPARE[name]);
    interpreter.writeOnlyIn(writable);
    return interpreter;
  };
  const child = () => template("child", ["/site-packages"], ["/scratch"]);
  const children = [await child(), await child()];
  const checker = step(
    await template("checker", ["/site-packages"], ["/scratch", "/checkers", "/course"]),
  );
  engine.connect();
  const processes = new Processes(engine, { children, checkers: [checker] });
  const service = step(engine.pyodide.pyimport("grader.site.service"));
  return { processes, service };
}

const started = Promise.race([watchDownloads(() => tell("alive")), start()]);
started.then(
  () => tell("ready"),
  (error) => tell("broken", { message: error.message }),
);

onmessage = async ({ data: { request, kept, stuckPlaces } }) => {
  const { processes, service } = await started;
  processes.forgetEnded();
  processes.missingFeatures.clear();
  processes.stuckPlaces = new Set(stuckPlaces);
  processes.onPlace = (place) => tell("place", { place });
  processes.onAlive = () => tell("alive");
  try {
    const answer = service.answer(
      JSON.stringify({ request, kept }),
      (event) => postMessage(JSON.parse(event)),
      () => JSON.stringify([...processes.missingFeatures]),
    );
    tell("answer", JSON.parse(answer));
  } catch (error) {
    tell("broken", { message: error.message, missingFeatures: [...processes.missingFeatures] });
  }
};
