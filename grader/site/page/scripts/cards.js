// Reviewing flashcards. grader/site/flashcards.py reads the history, adds to it and schedules.

import { protectWork } from "./backup.js";
import { count, find, findAll, notify, onPress } from "./dom.js";
import { read, write } from "./storage.js";
import { download, onUpload, textOf } from "./transfer.js";
import { isStarted } from "./work.js";

const HISTORY = ["card history"]; // the text of a .card-history.json
const MAX_BYTES = 4 << 20;

export function openCards(page, { grader, workspaces }) {
  const part = (id) => find(`#${id}`, page);
  const started = [...workspaces.values()].filter(isStarted).map(({ name }) => name);
  let includeWaiting = false;
  let queue = [];
  let isSaving = false;

  /** If another tab has saved in the meantime, it starts again from that. */
  async function ask(change = {}) {
    const history = read(HISTORY);
    const deck = await grader.cards({ history, started, includeWaiting, ...change });
    if (read(HISTORY) !== history) return ask(change);
    if (change.review || change.uploaded !== undefined) write(HISTORY, deck.history);
    return deck;
  }

  function draw({ waiting, nextDue }) {
    part("outlook").textContent = queue.length ? `${count(queue.length, "card")} left` : outlook(nextDue);
    part("card").hidden = !queue.length;
    part("front").textContent = queue[0]?.front;
    part("back").textContent = queue[0]?.back;
    part("reveal").hidden = false;
    part("answer").hidden = true;
    part("waiting").hidden = !waiting;
    find("span", part("waiting")).textContent =
      `Waiting for exercises that you haven't started: ${count(waiting, "card")}.`;
  }

  async function deal(change) {
    const deck = await ask(change);
    queue = deck.due;
    draw(deck);
  }

  /** A forgotten card comes round again at the end. */
  async function rate(rating) {
    if (isSaving) return;
    isSaving = true;
    const deck = await ask({ review: [queue[0].id, rating] }).finally(() => (isSaving = false));
    protectWork();
    const card = queue.shift();
    if (rating === "again") queue.push(card);
    draw(deck);
    part("front").focus();
  }

  const tell = (error) => notify(error.message);
  part("reveal").onclick = () => {
    part("reveal").hidden = true;
    part("answer").hidden = false;
    part("back").focus();
  };
  for (const button of findAll("button", part("answer"))) {
    button.onclick = () => rate(button.value).catch(tell);
  }
  onPress(find("button", part("waiting")), () => {
    includeWaiting = true;
    return deal().then(() => part("front").focus(), tell);
  });
  part("download").onclick = () => {
    if (read(HISTORY) === null) notify("You have not reviewed a card yet.");
    else download("card-history.json", read(HISTORY));
  };
  onUpload(part("upload"), find("input", page), ([file]) =>
    textOf(file, MAX_BYTES).then((uploaded) => deal({ uploaded })).catch(tell),
  );
  deal().catch((error) => (part("outlook").textContent = error.message));
}

function outlook(nextDue) {
  if (!nextDue) return "No card is due.";
  const when = new Date(nextDue).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return `No card is due now. The next is due on ${when}.`;
}
