// A row of tabs, for the mouse and the arrow keys.

import { findAll } from "./dom.js";

/** Selects the first. `onSelect` gets the tab and its index. Gives a function that selects one. */
export function openTabs(list, onSelect) {
  const tabs = findAll("[role=tab]", list);

  function select(chosen) {
    for (const tab of tabs) {
      tab.setAttribute("aria-selected", tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
    }
    onSelect(chosen, tabs.indexOf(chosen));
  }

  for (const [index, tab] of tabs.entries()) {
    const moves = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 };
    tab.onclick = () => select(tab);
    tab.onkeydown = (event) => {
      if (!(event.key in moves) || event.altKey || event.metaKey) return;
      event.preventDefault();
      const next = tabs.at(moves[event.key] % tabs.length);
      select(next);
      next.focus();
    };
  }
  select(tabs[0]);
  return select;
}
