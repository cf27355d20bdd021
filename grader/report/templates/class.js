const $ = (selector) => document.querySelector(selector);
const body = $("#students tbody");
const rows = [...body.rows];
const byText = new Intl.Collator(undefined, { numeric: true }).compare;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const texts = rows.map((row) => fold([...row.cells].map((cell) => cell.textContent).join(" ")));

$("#search").addEventListener("input", ({ target }) => {
  const words = fold(target.value).split(/\s+/);
  rows.forEach((row, i) => (row.hidden = !words.every((word) => texts[i].includes(word))));
  $("#shown").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
});

for (const head of document.querySelectorAll("#students th")) {
  head.addEventListener("click", () => {
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of head.parentNode.cells) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = head.matches(".number") ? (a, b) => (a || -1) - (b || -1) : byText;
    const keyed = rows.map((row) => [row.cells[head.cellIndex].textContent, row]);
    body.replaceChildren(); // moving rows one by one within a large table is far slower
    for (const [, row] of keyed.sort(([a], [b]) => sign * order(a, b))) body.append(row);
  });
}

document.addEventListener("click", ({ target }) => {
  const row = rows[target.dataset.row];
  if (!row) return;
  const result = document.getElementById(`result-${row.dataset.result}`);
  $("#who").textContent = row.cells[0].textContent;
  $("#notes").textContent = row.querySelector(".notes").textContent;
  $("#result").replaceChildren(result ? result.content.cloneNode(true) : "");
  $("dialog").showModal();
  $("dialog").scrollTop = 0;
});
