// Which key does what in the points and the comment.

// None is a plain letter, or a comment typed into the wrong box would change marks.
const ANYWHERE = { Enter: "saveAndGoOn", Escape: "cancel", PageDown: "scrollOn", PageUp: "scrollBack" };
const IN_POINTS = { ArrowDown: "nextStudent", ArrowUp: "previousStudent" };
// Only in the points, since on a Mac Alt types letters that a comment may need.
const WITH_ALT = {
  ArrowDown: "nextItem",
  ArrowUp: "previousItem",
  KeyN: "nextToMark",
  KeyS: "share",
  KeyF: "find",
};

// The action that a key press asks for, if any.
export function actionOf(event, actions) {
  const { key, code, target, altKey, shiftKey, ctrlKey, metaKey } = event;
  const inPoints = target.id === "points";
  if (event.isComposing || (key === "Enter" && shiftKey)) return null;
  if ((ctrlKey || metaKey) && key !== "Enter") {
    return inPoints && key === "z" ? actions.undo : null;
  }
  if (ANYWHERE[key]) return actions[ANYWHERE[key]];
  if (!inPoints) return null;
  if (!altKey) return actions[IN_POINTS[key]];
  if (code.startsWith("Digit")) return () => actions.reuse(code.at(-1) - 1);
  return actions[WITH_ALT[code]];
}
