// node run.mjs PYODIDE FOLDER: runs the Python on standard input, which finds FOLDER at /folder.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [home, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${home}/pyodide.mjs`));
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
pyodide.mountNodeFS("/folder", folder);
pyodide.runPython(readFileSync(0, "utf8"));
