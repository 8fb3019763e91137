"use strict";

function choose(card) {
  for (const element of document.querySelectorAll(".chosen")) element.classList.remove("chosen");
  const source = document.getElementById(card.dataset.source);
  card.classList.add("chosen");
  source.classList.add("chosen");
  return source;
}

async function copy(button) {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(code); // the browser refused, so the text is left ready for the keyboard
    button.textContent = "Press Ctrl+C";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

document.addEventListener("click", ({ target }) => {
  const card = target.closest("article");
  const box = target.closest("svg a");
  if (target.matches(".copy")) {
    copy(target);
  } else if (box) {
    choose(document.getElementById(box.getAttribute("href").slice(1)));
  } else if (card) {
    const source = choose(card);
    const sideBySide = getComputedStyle(document.body).display === "grid";
    if (sideBySide && !target.closest("a")) source.scrollIntoView({ block: "nearest" });
  }
});

document.getElementById("order").addEventListener("change", ({ target: { value } }) => {
  for (const list of document.querySelectorAll(".cards")) {
    list.append(...[...list.children].sort((a, b) => a.dataset[value] - b.dataset[value]));
  }
});
