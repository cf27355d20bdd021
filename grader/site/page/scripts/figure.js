// A lesson's step-by-step figures. templates/figure.html has every slide; this shows one at a time.

import { find, findAll } from "./dom.js";

export function openFigures(page) {
  findAll(".stepper", page).forEach(openFigure);
}

function openFigure(figure) {
  const slides = findAll(".slide", figure);
  const [back, forward] = [find(".back", figure), find(".forward", figure)];
  let place = 0;

  function show() {
    slides.forEach((slide, index) => (slide.hidden = index !== place));
    const asks = "answer" in slides[place].dataset;
    back.disabled = place === 0;
    forward.textContent = asks ? "Skip" : place < slides.length - 1 ? "Next" : "Start again";
    forward.classList.toggle("primary", !asks && place < slides.length - 1);
  }

  function goTo(index) {
    place = index % slides.length;
    show();
    slides[place].focus();
  }

  /** With no guess, the question was skipped. */
  function answer(guess) {
    const isRight = guess === slides[place].dataset.answer;
    const outcome = find(".outcome", slides[place + 1]);
    outcome.dataset.verdict = !guess ? "" : isRight ? "passed" : "failed";
    find(".guess", outcome).textContent = !guess ? "" : isRight ? "Right." : "Not quite.";
    goTo(place + 1);
  }

  for (const option of findAll(".option", figure)) option.onclick = () => answer(option.value);
  back.onclick = () => goTo(place - 1);
  forward.onclick = () => ("answer" in slides[place].dataset ? answer() : goTo(place + 1));
  show();
}
