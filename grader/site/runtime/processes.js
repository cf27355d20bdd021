// Processes on one thread: what grader/sandbox/launchers/browser/system.py calls.
//
// A process is an image of an interpreter's memory. It runs inside the `run` call of the process
// that waits for it, and what it says is heard there at once. So calls nest strictly, and even a
// process in the middle of a call can lend its interpreter to another.

import { Exit } from "./interpreter.js";

const TICK_MS = 50;
const KILLED = -9;
const CRASHED = -11;
const MAX_PRINTED = 2001; // as `take_printed` promises
// A process's folder, and what `tempfile` makes there. Their names are others each time.
const FOLDER = /\/(scratch|checkers)\/\w{16}(\/(tmp|test)\w{8})?/g;
const NOTHING = new Uint8Array();
const encode = (value) => new TextEncoder().encode(JSON.stringify(value));
const decode = (bytes) => new TextDecoder().decode(bytes);

/** Unwinds the frames of a process that has ended. */
class Ended {
  constructor(process) {
    this.process = process;
  }
}

class Process {
  image = null; // while its interpreter holds another process, or it has not run since
  inbox = [];
  heard = NOTHING;
  printed = [];
  caller = null;
  exitCode = null;
  milliseconds = 0;
  megabytes = 0;
  mostMegabytes = Infinity;
  place = 0; // a hash of its conversation, by which a later worker knows the same moment

  constructor(interpreter) {
    this.interpreter = interpreter;
  }

  get hasEnded() {
    return this.exitCode !== null;
  }
}

export class Processes {
  /** What code asked for that a browser lacks. */
  missingFeatures = new Set();
  /** Where an earlier worker never came back from. A child is out of time on getting there. */
  stuckPlaces = new Set();
  /** Called when a child goes on from a new place, and with null when it has returned. */
  onPlace = (place) => {};
  /** Called every so often, for as long as any Python code gets on. */
  onAlive = () => {};

  #all = new Map();
  #count = 0;
  #templates; // their numbers, by kind
  #children; // the interpreters that run them
  #resident = new Map(); // for each interpreter, the process that it holds
  #engine;
  #hasLostEngine = false; // its frames were unwound, and it has no image to go back to
  #running;
  #since = 0;
  #nextTick = 0;

  /** The interpreters for `children` and for `checkers` each hold a template, ready to be copied. */
  constructor(engine, { children, checkers }) {
    const templatesOf = (interpreters) => interpreters.map((each) => this.#add(this.#adopt(each)));
    this.#engine = this.#running = this.#adopt(engine);
    this.#children = children;
    this.#templates = { child: templatesOf(children), checker: templatesOf(checkers) };
  }

  #adopt(interpreter) {
    const process = new Process(interpreter);
    this.#resident.set(interpreter, process);
    interpreter.onCall = (request) => this.#answer(request);
    interpreter.mayGrowTo = (megabytes) => megabytes <= this.#running.mostMegabytes;
    interpreter.onPrint = (bytes) => {
      const { printed } = this.#running;
      printed.push(...bytes.subarray(0, MAX_PRINTED - printed.length));
    };
    interpreter.onTick = () => this.#tick();
    interpreter.startTicking();
    return process;
  }

  #isChild(process) {
    return this.#children.includes(process.interpreter);
  }

  #add(process) {
    this.#all.set(++this.#count, process);
    return this.#count;
  }

  #answer(request) {
    const name = String.fromCharCode(...request.subarray(0, 8).filter(Boolean));
    const number = new DataView(request.buffer).getUint32(8, true);
    const data = request.subarray(12);
    const own = this.#running;
    const other = this.#all.get(number);
    switch (name) {
      case "template":
        return encode(this.#freeTemplate(decode(data)));
      case "read":
        return this.#read(own);
      case "say":
        this.#say(own, data);
        return NOTHING;
      case "heard":
        return own.heard;
      case "limit":
        own.mostMegabytes = number;
        return NOTHING;
      case "missing":
        this.missingFeatures.add(decode(data));
        return NOTHING;
      case "fork":
        return encode(this.#fork(other));
      case "post":
        other.inbox.push(data);
        return NOTHING;
      case "run":
        this.#run(other);
        return other.hasEnded ? encode("ended") : NOTHING;
      case "usage":
        return encode([other.milliseconds / 1000, other.megabytes, other.hasEnded]);
      case "printed":
        return Uint8Array.from(other.printed.splice(0));
      case "end":
        return encode(this.#end(other, KILLED));
    }
  }

  /** Drop the records of processes that have ended. Call it between gradings. */
  forgetEnded() {
    for (const [number, process] of this.#all) {
      if (process.hasEnded) this.#all.delete(number);
    }
  }

  /** Sharing an interpreter is slow: a check may call the student and the reference by turns. */
  #freeTemplate(kind) {
    const isFree = (number) => {
      const template = this.#all.get(number);
      const resident = this.#resident.get(template.interpreter);
      return resident === template || resident.hasEnded;
    };
    return this.#templates[kind].find(isFree) ?? this.#templates[kind].at(-1);
  }

  #fork(original) {
    const copy = new Process(original.interpreter);
    copy.image = original.image ??= original.interpreter.save();
    copy.mostMegabytes = original.mostMegabytes;
    return this.#add(copy);
  }

  #end(process, code) {
    process.exitCode ??= code;
    process.image = null;
    return process.exitCode;
  }

  #run(process) {
    if (process.hasEnded) return;
    const [caller, earlierCaller] = [this.#running, process.caller];
    process.caller = caller;
    try {
      this.#enter(process, "step");
    } catch (error) {
      this.#end(process, KILLED);
      if (error.process !== process) throw error;
    } finally {
      process.caller = earlierCaller;
    }
    if (this.#isChild(process)) this.onPlace(null);
    this.#resume(caller);
  }

  #enter(process, entry) {
    this.#resume(process);
    try {
      process.interpreter.enter(entry);
    } catch (error) {
      if (isStackOverflow(error)) this.missingFeatures.add("room for recursion this deep");
      this.#hasLostEngine ||= process === this.#engine;
      if (error instanceof Ended || this.#hasLostEngine) throw error;
      this.#end(process, error instanceof Exit ? error.code : CRASHED);
      throw new Ended(process);
    }
  }

  /** Give the thread, the clock and the interpreter to this process. */
  #resume(process) {
    const { interpreter } = process;
    this.#running.milliseconds += performance.now() - this.#since;
    this.#running = process;
    if (process.hasEnded) throw new Ended(process);
    const resident = this.#resident.get(interpreter);
    if (resident !== process) {
      if (resident.hasEnded) interpreter.closeFiles();
      else resident.image ??= interpreter.save();
      interpreter.restore(process.image);
      this.#resident.set(interpreter, process);
    }
    process.image = null;
    this.#since = performance.now();
  }

  #tell(process, message) {
    process.megabytes = process.interpreter.megabytes;
    process.caller.heard = message;
    this.#enter(process.caller, "hear");
    this.#resume(process);
  }

  #tick() {
    if (performance.now() < this.#nextTick) return;
    this.#nextTick = performance.now() + TICK_MS;
    this.onAlive();
    if (this.#running !== this.#engine) this.#tell(this.#running, NOTHING);
  }

  #read(process) {
    const message = process.inbox.shift() ?? NOTHING;
    if (message.length) this.#reach(process, message);
    return message;
  }

  #say(process, message) {
    this.#tell(process, message);
    if (!process.inbox.length) this.#reach(process, Uint8Array.of(0));
  }

  #reach(process, message) {
    if (!this.#isChild(process)) return;
    const text = decode(message).replaceAll(FOLDER, "");
    for (let at = 0; at < text.length; at++) {
      process.place = Math.imul(process.place ^ text.charCodeAt(at), 16777619) + 1;
    }
    this.onPlace(process.place);
    while (this.stuckPlaces.has(process.place)) {
      process.milliseconds += 1000; // until its caller has had enough, and ends it
      this.#tell(process, NOTHING);
    }
  }
}

function isStackOverflow(error) {
  return /call stack|too much recursion/i.test(error?.message);
}
