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
  // Phones type curly quotes and keyboards straight ones, in the post and in the search box alike.
  const folded = (text) =>
    text.replace(/[‘’ʼ`´′]/g, "'").replace(/[“”„″]/g, '"').normalize("NFKC").replace(/\p{Cf}/gu, "").toLowerCase();
  const figure = (count) => count.toLocaleString("en");
  const posts = [...document.querySelectorAll(".post")].map((element) => ({
    ...element.dataset,
    element,
    words: folded([...element.querySelectorAll("[data-searched]")].map((part) => part.textContent).join("\n")),
    flags: JSON.parse(element.dataset.flags),
  }));
  // The whole run's counts, of which the page may list only a sample.
  const groups = JSON.parse(filters.dataset.groups).map(([status, reason, script, flag, count]) => (
    { status, reason, script, flag, count }));
  const more = document.getElementById("more");
  const remember = (state) => history.replaceState(state, "");

  const list = (limit) => {
    const chosen = Object.fromEntries(new FormData(filters));
    const fits = (each) => ["status", "reason", "script"].every((name) => !chosen[name] || each[name] === chosen[name]);
    const filtered = posts.filter((post) => fits(post) && (!chosen.label || post.flags.includes(chosen.label)));
    const inRun = groups
      .filter((group) => fits(group) && group.flag === chosen.label)
      .reduce((sum, group) => sum + group.count, 0);
    const search = chosen.search.trim();
    // An author is listed without the @ that people type.
    const words = folded(search).split(/\s+/).map((word) => word.replace(/^@/, ""));
    const matches = filtered.filter((post) => post.source === search || words.every((word) => post.words.includes(word)));

    const shown = new Set(matches.slice(0, limit));
    for (const post of posts) post.element.hidden = !shown.has(post);
    document.querySelector(".posts").hidden = !shown.size;
    const found = shown.size ? `Showing ${shown.size} of ${figure(matches.length)}.` : "No post on this page matches.";
    const sampled = ` ${search ? "The search covers" : "This is"} a sample: ${figure(filtered.length)} of the run's ${figure(inRun)}.`;
    document.getElementById("matches").textContent = found + (filtered.length < inRun ? sampled : "");
    more.hidden = matches.length <= limit;
    more.onclick = () => {
      remember(list(limit + POSTS_AT_A_TIME));
      // The keyboard goes on from the first new post.
      matches[limit].element.tabIndex = -1;
      matches[limit].element.focus();
    };
    return { chosen, limit };
  };

  // A browser restores a form after Back without an event, so that is turned off and the state is kept here.
  const restore = ({ chosen, limit }) => {
    for (const field of filters.elements) field.value = chosen[field.name] ?? "";
    for (const select of filters.querySelectorAll("select")) select.selectedIndex = Math.max(0, select.selectedIndex);
    return list(limit);
  };
  filters.addEventListener("input", () => remember(list(POSTS_AT_A_TIME)));
  filters.addEventListener("submit", (event) => event.preventDefault());
  for (const button of document.querySelectorAll("[data-lists]")) {
    button.addEventListener("click", () => {
      remember(restore({ chosen: { label: button.dataset.lists }, limit: POSTS_AT_A_TIME }));
      document.getElementById("sample").focus({ preventScroll: true });
      document.getElementById("sample").scrollIntoView();
    });
  }
  restore(history.state ?? { chosen: {}, limit: POSTS_AT_A_TIME });
}
