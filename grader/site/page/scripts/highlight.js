// Colours the Python in a page's text, as the editor does.

import { classHighlighter, highlightCode, pythonLanguage } from "../editor.js";
import { findAll, make } from "./dom.js";

export function highlightBlocks(page) {
  for (const block of findAll("code.language-python", page)) {
    const code = block.textContent;
    const putText = (text, className) => block.append(make("span", { className }, text));
    block.replaceChildren();
    const tree = pythonLanguage.parser.parse(code);
    highlightCode(code, tree, classHighlighter, putText, () => block.append("\n"));
  }
}
