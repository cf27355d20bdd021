// report.html's script. search.js stands before it.

const $ = (selector) => document.querySelector(selector);
const body = $("#students tbody");
const selects = [...document.querySelectorAll("#filters select")];
const dialog = $("dialog");

const students = [...body.rows].map((row) => ({
  row,
  tags: new Set(row.dataset.tags.split(" ")),
  text: fold(`${row.cells[0].textContent} ${row.cells[5].textContent}`),
}));

// Filters. Typing "late" is the same as choosing it, and so doesn't find Slater.

const tagByLabel = new Map(Object.entries(JSON.parse($("#filters").dataset.tags)));

function filter() {
  const typed = fold($("#search").value).trim().replace(/\s+/g, " ");
  const words = tagByLabel.has(typed) ? [] : wordsOf(typed);
  const chosen = [tagByLabel.get(typed), ...selects.map((select) => select.value)].filter(Boolean);
  let shown = 0;
  for (const { row, tags, text } of students) {
    row.hidden = !(chosen.every((tag) => tags.has(tag)) && words.every((word) => text.includes(word)));
    if (!row.hidden) shown++;
  }
  $("#shown").textContent = `Showing ${shown} of ${students.length}.`;
  $("#show-all").hidden = shown === students.length;
}

function showOnly(tag) {
  $("#search").value = "";
  for (const select of selects) {
    select.value = [...select.options].some((option) => option.value === tag) ? tag : "";
  }
  filter();
}

$("#filters").addEventListener("input", filter);
addEventListener("pageshow", filter); // a browser may have put back what was typed

for (const link of document.querySelectorAll("[data-show]")) {
  link.addEventListener("click", () => showOnly(link.dataset.show));
}

for (const list of document.querySelectorAll("[data-names]")) {
  list.addEventListener("toggle", () => {
    const failed = students.filter(({ tags }) => tags.has(list.dataset.names));
    list.lastChild.replaceChildren(...failed.map(({ row }) => row.querySelector("a").cloneNode(true)));
  });
}

// Sorting.

const byText = new Intl.Collator(undefined, { numeric: true }).compare;
const byNumber = (a, b) => parseFloat(a || -1) - parseFloat(b || -1);

for (const head of document.querySelectorAll("#students th")) {
  head.addEventListener("click", () => {
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = head.matches(".number") ? byNumber : byText;
    const keyed = students.map(({ row }) => [row.cells[head.cellIndex].textContent, row]);
    body.replaceChildren(); // moving rows one by one within a large table is far slower
    for (const [, row] of keyed.sort(([a], [b]) => sign * order(a, b))) body.append(row);
  });
}

// One student. The address says who is open, so Back closes them and a link opens them.

const linkOf = (row) => row.querySelector("a").hash;
let cameFromHere = false;
let isClosing = false; // Back takes a moment, and a second one would leave the report

/** The HTML of a student's `result` and `code`, in which pages/overview.py has escaped their text. */
async function unpack(index) {
  const size = dialog.dataset.packSize;
  const pack = document.querySelectorAll(".pack")[Math.floor(index / size)];
  const bytes = Uint8Array.from(atob(pack.textContent), (byte) => byte.charCodeAt(0));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(stream).json())[index % size];
}

async function followAddress() {
  const index = students.findIndex(({ row }) => linkOf(row) === location.hash);
  if (index < 0) return dialog.close();
  const { row } = students[index];
  const { result, code } = await unpack(index);
  if (linkOf(row) !== location.hash) return; // the reader has moved on
  $("#who").textContent = row.cells[0].textContent;
  $("#result").innerHTML = result;
  $("#code").innerHTML = code;
  const shown = [...body.rows].filter((other) => !other.hidden);
  const place = shown.indexOf(row);
  pointAt($("#previous"), shown[place - 1]);
  pointAt($("#following"), shown[place + 1]);
  if (!dialog.open) dialog.showModal();
  for (const scrolled of [dialog, $("#result"), $("#code")]) scrolled.scrollTop = 0;
}

function pointAt(button, row) {
  button.disabled = !row;
  button.onclick = () => location.replace(linkOf(row));
}

function closeStudent(event) {
  event.preventDefault();
  if (isClosing) return;
  isClosing = true;
  if (cameFromHere) history.back();
  else location.replace("#everyone");
}

addEventListener("hashchange", () => {
  isClosing = false;
  if (!dialog.open) cameFromHere = true;
  followAddress();
});
$("#close").addEventListener("click", (event) => {
  closeStudent(event);
  // The second half of a double click must not land on what lay under the button.
  const swallow = (next) => {
    if (next.detail < 2) return;
    next.preventDefault();
    next.stopPropagation();
  };
  addEventListener("click", swallow, { capture: true, once: true });
});
dialog.addEventListener("cancel", closeStudent);
followAddress();
