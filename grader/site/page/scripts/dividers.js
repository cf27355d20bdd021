// The lines between an exercise's panes, which the pointer or the arrow keys move.
// Each sets a CSS variable, its `data-sets`, to its place in its parent, as a percentage.

import { findAll } from "./dom.js";

const [LEAST, MOST, STEP] = [15, 85, 5];
const MOVES = { ArrowLeft: -STEP, ArrowUp: -STEP, ArrowRight: STEP, ArrowDown: STEP };

export function openDividers(page) {
  findAll("[role=separator]", page).forEach(openDivider);
}

function openDivider(divider) {
  const isUpright = divider.getAttribute("aria-orientation") === "vertical";

  function moveTo(percent) {
    const place = Math.min(MOST, Math.max(LEAST, percent));
    divider.setAttribute("aria-valuenow", Math.round(place));
    divider.parentElement.style.setProperty(divider.dataset.sets, `${place}%`);
    divider.parentElement.classList.add("divided");
  }

  divider.onpointerdown = (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (!divider.hasPointerCapture(pointerId)) return;
    const { left, top, width, height } = divider.parentElement.getBoundingClientRect();
    moveTo(100 * (isUpright ? (clientX - left) / width : (clientY - top) / height));
  };
  divider.onkeydown = (event) => {
    if (!(event.key in MOVES)) return;
    event.preventDefault();
    moveTo(Number(divider.getAttribute("aria-valuenow")) + MOVES[event.key]);
  };
}
