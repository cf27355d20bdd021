// A learner's files for one exercise. Whatever replaces them keeps them as an earlier version.
// A file that equals its stub is not stored, so it follows an update of the site.

import { notify } from "./dom.js";
import { keysUnder, read, watch, write } from "./storage.js";

export const areSame = (ours, theirs) =>
  Object.keys({ ...ours, ...theirs }).every((name) => ours[name] === theirs[name]);

export const stubsOf = (workspace) =>
  Object.fromEntries(workspace.stubs.map(({ name, text }) => [name, text]));

export function savedFiles(workspace) {
  const saved = ({ name, text }) => [name, read(["work", workspace.name, name]) ?? text];
  return Object.fromEntries(workspace.stubs.map(saved));
}

export const isStarted = (workspace) => !areSame(savedFiles(workspace), stubsOf(workspace));

export class Work {
  /** The text of each file, by name. It is replaced and never changed, so it can be held on to. */
  files;

  #listeners = [];

  constructor(workspace, signal) {
    this.workspace = workspace;
    this.stubs = stubsOf(workspace);
    this.files = savedFiles(workspace);
    for (const [name, stub] of Object.entries(this.stubs)) {
      const follow = (before, after) => this.#follow(name, before ?? stub, after ?? stub);
      watch(this.#key(name), follow, signal);
    }
  }

  onChange(listener) {
    this.#listeners.push(listener);
  }

  edit(name, text) {
    const saved = read(this.#key(name)) ?? this.stubs[name];
    if (saved !== this.files[name] && saved !== text) this.#keepFromClash(name, saved);
    write(this.#key(name), text === this.stubs[name] ? null : text);
    this.#show(name, text);
  }

  /** Gives false, and changes nothing, if the present files could not be kept. */
  replace(files, reason) {
    if (!this.#keep(this.files, reason)) return false;
    for (const [name, text] of Object.entries(files)) {
      if (name in this.stubs) this.edit(name, text);
    }
    return true;
  }

  /** Each as { key, at, reason, files }, the newest first. */
  get earlier() {
    const versions = keysUnder(["earlier", this.workspace.name]).map((key) => ({ key, ...read(key) }));
    return versions.filter((version) => version.files).sort((a, b) => b.at - a.at);
  }

  forget(version) {
    write(version.key, null);
  }

  #key(name) {
    return ["work", this.workspace.name, name];
  }

  #show(name, text) {
    this.files = { ...this.files, [name]: text };
    for (const listener of this.#listeners) listener();
  }

  /** Another tab has saved. Unless it went on from what is here, both were typed at once. */
  #follow(name, before, after) {
    const own = this.files[name];
    if (own !== before && own !== after) this.#keepFromClash(name, own);
    this.#show(name, after);
  }

  #keepFromClash(name, text) {
    this.#keep({ ...this.files, [name]: text }, "From a clash between two tabs");
    notify(`${name} was changed in two tabs. The other version is kept under “Your files”.`);
  }

  /** Each version has a key of its own, so that two tabs can't write over each other's. */
  #keep(files, reason) {
    if (areSame(files, this.stubs)) return true;
    const twin = this.earlier.find((version) => areSame(version.files, files));
    const key = twin?.key ?? ["earlier", this.workspace.name, `${Date.now()} ${Math.random()}`];
    return write(key, { at: Date.now(), reason, files });
  }
}
