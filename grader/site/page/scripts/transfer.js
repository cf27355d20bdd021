// Text on its way to and from the learner's disk.

import { make } from "./dom.js";

const KEEP_MS = 60_000;

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

/** Has `button` open the file `input`, and gives the chosen files to `receive`. */
export function onUpload(button, input, receive) {
  button.onclick = () => input.click();
  input.onchange = () => {
    const files = [...input.files];
    input.value = ""; // or the same file could not be chosen again
    receive(files);
  };
}

/** Without a byte order mark, and with the editor's line endings. */
export async function textOf(file, maxBytes) {
  if (file.size > maxBytes) {
    throw new Error(`${file.name} is larger than ${maxBytes >> 20} MB, the limit for a file.`);
  }
  const bytes = await file.arrayBuffer();
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text.replace(/\r\n?/g, "\n");
  } catch {
    // told below
  }
  throw new Error(`${file.name} is not UTF-8 text. Save it as that.`);
}
