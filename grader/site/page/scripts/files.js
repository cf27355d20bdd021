// The dialog "Your files": download, upload, reset, and the earlier versions.

import { find, findAll, make } from "./dom.js";
import { asHandedIn, fromNotebook } from "./notebook.js";
import { download, onUpload, textOf } from "./transfer.js";

const COPY_NUMBER = / ?\(\d+\)(?=\.[^.]*$)/; // as in "total (1).py"
const NOT_KEPT = "Nothing was changed, because your present work could not be kept. Download it.";

export function openFiles(dialog, work) {
  const status = find("[role=status]", dialog);

  function replace(files, reason, done) {
    status.textContent = work.replace(files, reason) ? done : NOT_KEPT;
    listEarlier();
  }

  async function upload(chosen) {
    try {
      const files = await readUploads(chosen, work.workspace);
      const names = Object.keys(files).map((name) => shownName(work.workspace, name));
      replace(files, "Before an upload", `Uploaded ${names.join(" and ")}.`);
    } catch (error) {
      status.textContent = `${error.message} Nothing was changed.`;
    }
  }

  function drawVersion(version) {
    const label = `${version.reason}, ${new Date(version.at).toLocaleString()}`;
    const restore = () => replace(version.files, "Before a restore", "Restored.");
    const forget = () => {
      if (!confirm(`Delete this version for good?\n${label}`)) return;
      work.forget(version);
      listEarlier();
    };
    const button = (words, onclick) => make("button", { onclick, ariaLabel: `${words}: ${label}` }, words);
    return make("li", {}, make("span", {}, label), button("Restore", restore), button("Delete", forget));
  }

  function listEarlier() {
    find("#earlier", dialog).replaceChildren(...work.earlier.map(drawVersion));
    if (!dialog.contains(document.activeElement)) find("button", dialog).focus();
  }

  find("#open-files").onclick = () => {
    status.textContent = "";
    dialog.showModal();
    listEarlier();
  };
  for (const button of findAll(".download", dialog)) {
    button.onclick = () => download(baseName(button.value), asHandedIn(work.workspace, work.files)[button.value]);
  }
  for (const button of findAll(".download-provided", dialog)) {
    const { name, text } = work.workspace.provided.find((file) => file.name === button.value);
    button.onclick = () => download(baseName(name), text);
  }
  find("#reset").onclick = () => replace(work.stubs, "Before a reset", "The files are as at the start.");
  onUpload(find("#upload"), find("input", dialog), upload);
}

async function readUploads(chosen, workspace) {
  const { stubs, notebook, maxBytes, maxNotebookBytes } = workspace;
  const files = {};
  for (const file of chosen) {
    const place = placeFor(file.name, workspace);
    const name = place === notebook ? stubs[0].name : place;
    if (name in files) throw new Error(`Two of these files could be ${place}.`);
    if (place === notebook) files[name] = fromNotebook(file.name, await textOf(file, maxNotebookBytes));
    else files[name] = await textOf(file, maxBytes);
  }
  return files;
}

/** By its name, or else, if the learner agrees, as the only one of their files with its ending. */
function placeFor(uploaded, workspace) {
  const { stubs, provided, notebook } = workspace;
  const own = [...stubs.map(({ name }) => name), ...(notebook ? [notebook] : [])];
  const plain = uploaded.replace(COPY_NUMBER, "").toLowerCase();
  const isNamesake = (name) => baseName(name).toLowerCase() === plain;
  const isAlike = (name) => ending(name).toLowerCase() === ending(plain);
  const mayGoByEnding = !own.some(isNamesake) && !provided.some(({ name }) => isNamesake(name));
  const places = own.filter(mayGoByEnding ? isAlike : isNamesake);
  if (places.length !== 1) {
    const names = stubs.map(({ name }) => shownName(workspace, name)).join(", ");
    throw new Error(`${uploaded} is not one of your files for this exercise: ${names}.`);
  }
  const question = `${uploaded} may be for another exercise. Replace your ${shownName(workspace, places[0])} with it?`;
  if (mayGoByEnding && !confirm(question)) throw new Error(`${uploaded} was not taken.`);
  return places[0];
}

const shownName = ({ stubs, notebook }, name) => (notebook && name === stubs[0].name ? notebook : name);
const baseName = (path) => path.split("/").at(-1);
const ending = (name) => name.split(".").at(-1);
