// One Python in WebAssembly, whose whole state can be saved and put back.
// Every use of Pyodide's and Emscripten's private parts is here. downloads.py pins their version.

import { loadPyodide } from "./pyodide/pyodide.mjs";
import createModule from "./pyodide/pyodide.asm.mjs";

const MEGABYTE = 1 << 20;
const ENVIRONMENT = {
  PYTHONHASHSEED: "0",
  PYTHONUTF8: "1",
  USER: "student",
  LOGNAME: "student",
  GRADE_CACHE: "/tmp/cache",
  GRADE_DATA: "/tmp/data",
};
const NO_ACCESS = 2; // Emscripten's EACCES

// Pyodide only logs this failure, and then waits for ever.
const failureToInstantiate = new Promise((_, reject) => {
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = (...given) => {
    const instance = instantiateStreaming(...given);
    instance.catch(() => reject(new Error("pyodide.asm.wasm could not be loaded.")));
    return instance;
  };
});

/** Python asked to end its process. */
export class Exit {
  constructor(code) {
    this.code = code;
  }
}

export class Interpreter {
  /** What the running code calls. processes.js replaces these. */
  onCall = (request) => new Uint8Array();
  onTick = () => {};
  onPrint = (bytes) => {};
  mayGrowTo = (megabytes) => true;

  /** A `snapshot` of another interpreter saves starting Python from nothing. */
  static async start(snapshot) {
    const interpreter = new Interpreter();
    const createPyodideModule = (settings) => {
      const instantiate = settings.instantiateWasm;
      settings.instantiateWasm = (imports, done) => {
        interpreter.#intercept(imports);
        return instantiate(imports, (instance, module) => {
          interpreter.wasm = instance.exports;
          done(instance, module);
        });
      };
      return createModule(settings);
    };
    const loading = loadPyodide({
      indexURL: new URL("pyodide/", import.meta.url).href,
      createPyodideModule,
      env: { ...ENVIRONMENT },
      jsglobals: Object.create(null),
      _makeSnapshot: !snapshot,
      _loadSnapshot: snapshot,
    });
    interpreter.pyodide = await Promise.race([loading, failureToInstantiate]);
    interpreter.files = interpreter.pyodide.FS;
    return interpreter;
  }

  #intercept({ env, wasi_snapshot_preview1: wasi }) {
    const replace = (imports, name, replacement) => {
      imports[name] = Object.assign(replacement, { sig: imports[name].sig });
    };
    const exit = (code) => {
      throw new Exit(code);
    };
    const grow = env.emscripten_resize_heap;
    replace(env, "exit", exit);
    replace(wasi, "proc_exit", exit);
    replace(env, "_abort_js", () => exit(-6));
    replace(env, "emscripten_resize_heap", (size) =>
      this.mayGrowTo((size >>> 0) / MEGABYTE) ? grow(size) : 0,
    );
    // Python asks for signals every few instructions. What is thrown here, no `except` can catch.
    replace(env, "_Py_CheckEmscriptenSignals_Helper", () => (this.onTick(), 0));
  }

  /** Connect grader.sandbox.launchers.browser.system, and the standard streams. */
  connect() {
    const { pyodide, files } = this;
    let answer;
    const device = files.makedev(200, 0);
    files.registerDevice(device, {
      write: (stream, memory, start, size) => {
        answer = this.onCall(new Uint8Array(memory.buffer, start, size).slice());
        return answer.length;
      },
      read: (stream, memory, start) => (memory.set(answer, start), answer.length),
    });
    files.mkdev("/dev/system", device);
    files.open("/dev/system", "r+");
    const write = (bytes) => (this.onPrint(bytes), bytes.length);
    pyodide.setStdin({ read: () => 0 });
    pyodide.setStdout({ write });
    pyodide.setStderr({ write });
    const address = (name) =>
      pyodide.runPython(`
        from grader.sandbox.launchers.browser import system
        id(system.${name})`);
    this.entries = { step: address("step"), hear: address("hear") };
  }

  /** From now on, `onTick` is called while Python code runs. */
  startTicking() {
    this.pyodide.setInterruptBuffer([0]);
  }

  /** Call `step` or `hear`. Pyodide's own way would take any exception for the end of Python. */
  enter(name) {
    const state = this.wasm.PyGILState_Ensure();
    if (!this.wasm.PyObject_CallNoArgs(this.entries[name])) {
      this.wasm.PyErr_Print();
      throw new Exit(1);
    }
    this.wasm.PyGILState_Release(state);
  }

  write(folder, files) {
    for (const [name, bytes] of files) {
      const path = `${folder}/${name}`;
      this.files.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      this.files.writeFile(path, bytes, { canOwn: true });
    }
  }

  /** Show the other interpreter's folders here. */
  mount(other, folders) {
    for (const root of folders) {
      this.files.mkdirTree(root);
      this.files.mount(this.files.filesystems.PROXYFS, { root, fs: other.files }, root);
    }
  }

  /** Files are no part of an image, so anything written elsewhere would outlive its process. */
  writeOnlyIn(folders) {
    const { files } = this;
    files.nodePermissions = (node, wanted) => {
      const isOpen = files.isChrdev(node.mode) || folders.includes(node.mount.mountpoint);
      return wanted.includes("w") && !isOpen ? NO_ACCESS : 0;
    };
  }

  get megabytes() {
    return Math.ceil((this.wasm.sbrk(0) >>> 0) / MEGABYTE);
  }

  save() {
    return {
      memory: new Uint8Array(this.wasm.memory.buffer, 0, this.wasm.sbrk(0) >>> 0).slice(),
      stack: this.wasm.emscripten_stack_get_current(),
      folder: this.files.currentPath,
      streams: this.#copies(this.files.streams),
    };
  }

  restore(image) {
    new Uint8Array(this.wasm.memory.buffer).set(image.memory);
    this.wasm._emscripten_stack_restore(image.stack);
    this.files.currentPath = image.folder;
    this.files.streams = this.#copies(image.streams);
  }

  /** For a process that has ended. An open file also takes a descriptor where it is mounted from. */
  closeFiles() {
    for (const stream of this.files.streams) {
      if (stream && !this.files.isChrdev(stream.node.mode)) {
        try {
          this.files.close(stream);
        } catch {
          // a duplicate of one that is closed already
        }
      }
    }
  }

  #copies(streams) {
    return streams.map((stream) => stream && Object.assign(new this.files.FSStream(), stream));
  }
}
