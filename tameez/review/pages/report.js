"use strict";
const POSTS_AT_A_TIME = 25;

// The blur hangs on aria-hidden, so a screen reader is spared the same words.
for (const button of document.querySelectorAll(".reveal")) {
  button.addEventListener("click", () => {
    const part = button.closest("[data-blurs]");
    const show = button.firstChild.textContent === "Show";
    for (const text of part.querySelectorAll(".original")) text.ariaHidden = show ? null : "true";
    for (const verb of part.querySelectorAll(".reveal > :first-child")) verb.textContent = show ? "Hide" : "Show";
  });
}

const filters = document.querySelector(".filters");
if (filters) {
  const folded = (text) => text.normalize("NFKC").toLowerCase();
  const posts = [...document.querySelectorAll(".post")].map((element) => ({
    element,
    words: folded([...element.querySelectorAll("[data-searched]")].map((part) => part.textContent).join("\n")),
    flags: [...element.querySelectorAll("[data-flag]")].map((flag) => flag.dataset.flag),
  }));
  const more = document.getElementById("more");

  const list = (limit) => {
    const { search, status, label, script } = Object.fromEntries(new FormData(filters));
    const words = folded(search).split(/\s+/);
    const matches = posts.filter((post) =>
      words.every((word) => post.words.includes(word)) &&
      (!status || post.element.dataset.status === status) &&
      (!script || post.element.dataset.script === script) &&
      (!label || post.flags.includes(label)));
    const shown = new Set(matches.slice(0, limit));
    for (const post of posts) post.element.hidden = !shown.has(post);
    document.querySelector(".posts").hidden = !shown.size;
    document.getElementById("matches").textContent =
      shown.size ? `Showing ${shown.size} of ${matches.length}` : "No post on this page matches.";
    more.hidden = matches.length <= limit;
    more.onclick = () => {
      list(limit + POSTS_AT_A_TIME);
      // The keyboard goes on from the first new post.
      matches[limit].element.tabIndex = -1;
      matches[limit].element.focus();
    };
  };
  filters.addEventListener("input", () => list(POSTS_AT_A_TIME));
  filters.addEventListener("submit", (event) => event.preventDefault());
  list(POSTS_AT_A_TIME);
}
