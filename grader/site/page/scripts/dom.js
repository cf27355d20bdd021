// Making elements. A string always becomes text, never HTML.

export const find = (selector, parent = document) => parent.querySelector(selector);
export const findAll = (selector, parent = document) => [...parent.querySelectorAll(selector)];

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Tells the learner, above every page, until they dismiss it. */
export function notify(message) {
  const notices = find("#notices");
  if (findAll("span", notices).some((shown) => shown.textContent === message)) return;
  const dismiss = make("button", { onclick: () => notice.remove() }, "Dismiss");
  const notice = make("p", {}, make("span", {}, message), dismiss);
  notices.append(notice);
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
