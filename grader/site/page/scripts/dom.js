// Making elements. A string always becomes text, never HTML.

export const find = (selector, parent = document) => parent.querySelector(selector);
export const findAll = (selector, parent = document) => [...parent.querySelectorAll(selector)];

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/**
 * Tells the learner, above every page, until they dismiss it or take the `action`, which is
 * { words, run }. Gives the notice's element.
 */
export function notify(message, { action, onClose } = {}) {
  const notices = find("#notices");
  const twin = findAll("span", notices).find((shown) => shown.textContent === message);
  if (twin) return twin.parentElement;
  const button = ({ words, run }) => {
    const onclick = () => {
      notice.remove();
      run?.();
      onClose?.();
    };
    return make("button", { onclick }, words);
  };
  const buttons = [action, { words: "Dismiss" }].filter(Boolean).map(button);
  const notice = make("p", {}, make("span", {}, message), ...buttons);
  return notices.appendChild(notice);
}

/** Runs `action` at a click, unless it is running already. `disabled` would lose the focus. */
export function onPress(button, action) {
  button.onclick = async () => {
    if (button.getAttribute("aria-disabled")) return;
    button.setAttribute("aria-disabled", "true");
    try {
      await action();
    } finally {
      button.removeAttribute("aria-disabled");
    }
  };
}
