// On a self-study site, the learner marks their own writing against the model answer.

import { count, make } from "./dom.js";
import { read, write } from "./storage.js";

/** `items` are from site/service.py. `onMarked` is called when a mark has been kept. */
export function drawSelfMarks(place, workspace, items, onMarked) {
  const key = ["self marks", workspace.name];

  function drawItem(item) {
    const button = (words, meets) => {
      const onclick = () => {
        write(key, { ...read(key), [item.key]: meets });
        onMarked();
      };
      const className = item.meets === meets ? "primary" : "";
      return make("button", { onclick, className, ariaPressed: item.meets === meets }, words);
    };
    const title = `${item.meets === null ? "Mark" : "Mark again"}: ${item.name}`;
    return make(
      "details",
      { className: "card advice", open: !item.meets },
      make("summary", {}, title, " ", make("span", { className: "soft" }, count(item.points, "point"))),
      make("div", { className: "answers" }, drawAnswer("Your answer", item.own), drawAnswer("The model answer", item.model)),
      make("h3", {}, "The criterion"),
      make("p", { className: "message" }, item.criterion),
      make("p", { className: "buttons" }, button("Mine meets it", true), button("Not yet", false)),
    );
  }

  place.replaceChildren(...items.map(drawItem));
}

function drawAnswer(heading, exhibits) {
  const none = make("p", { className: "soft" }, "The course has none. Go by the criterion.");
  return make("div", {}, make("h3", {}, heading), ...(exhibits.length ? exhibits.map(drawExhibit) : [none]));
}

function drawExhibit({ form, content }) {
  if (["text", "markdown"].includes(form)) return make("p", { className: "message" }, content);
  return make("img", { src: `data:image/${form};base64,${content}`, alt: "A figure" });
}
