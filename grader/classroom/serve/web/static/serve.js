// Following a link, checking an upload's size, and waiting for a verdict. Pages work without it.

const $ = (id) => document.getElementById(id);

// A link's secret follows its #, which no server's log ever sees.
function followLink() {
  if (!$("sign-in") || !/^#[0-9a-f]+$/.test(location.hash)) return;
  $("link").value = location.hash;
  history.replaceState(null, "", location.pathname);
  $("sign-in").submit();
}

function checkSize(form) {
  $("files").addEventListener("change", ({ target: input }) => {
    const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
    const { mb } = form.dataset;
    input.setCustomValidity(bytes > mb * 1e6 ? `A hand-in may have at most ${mb} MB.` : "");
  });
}

async function awaitVerdict() {
  for (let round = 0; $("place").dataset.place; round++) {
    const pause = Math.min(5000, 200 + 20 * round + 100 * $("place").dataset.place);
    await new Promise((resolve) => setTimeout(resolve, pause));
    const response = await fetch(location.href).catch(() => null);
    if (!response?.ok) continue; // the server may be starting again
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const { textContent, dataset } = page.getElementById("place");
    if (!dataset.place) $("result").replaceWith(page.getElementById("result"));
    const said = dataset.place ? textContent : "Here is the result.";
    if ($("place").textContent !== said) $("place").textContent = said;
    $("place").dataset.place = dataset.place;
  }
}

followLink();
addEventListener("hashchange", followLink);
if ($("hand-in")) checkSize($("hand-in"));
if ($("place")) awaitVerdict();
