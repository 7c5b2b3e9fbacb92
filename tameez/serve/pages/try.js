"use strict";
const form = document.querySelector("form");
const part = (id) => document.getElementById(id);
const reasons = JSON.parse(part("result").dataset.reasons);
let latest = 0;

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const turn = ++latest;
  part("result").ariaBusy = "true";
  const { results, error } = await ask(Object.fromEntries(new FormData(form)));
  if (turn !== latest) return; // A slow reply must not replace a later one.
  part("result").ariaBusy = null;
  part("problem").textContent = error?.message ?? "";
  part("result").hidden = !results;
  if (results) show(results[0]);
});

async function ask({ post, key }) {
  try {
    const reply = await fetch("v1/detox", {
      method: "POST",
      headers: key ? { Authorization: `Bearer ${key}` } : {},
      body: JSON.stringify({ texts: [post] }),
    });
    return reply.status === 401 ? { error: { message: "That API key is not valid." } } : await reply.json();
  } catch {
    return { error: { message: "The server did not answer. Check that it is running, and try again." } };
  }
}

function show(result) {
  part("status").className = `status ${result.status}`;
  part("status").textContent = result.status;
  part("reason").textContent = result.status === "clean" ? "left as it is" : reasons[result.reason] ?? result.reason;
  part("rewrite").hidden = result.status !== "rewritten";
  part("output").textContent = result.output;
  part("changes").replaceChildren(...changes(result));
  part("scores").hidden = !result.scores;
  for (const row of document.querySelectorAll("[data-label]")) {
    const score = result.scores?.[row.dataset.label];
    const isFlagged = result.flags.includes(row.dataset.label);
    row.classList.toggle("over", isFlagged);
    row.querySelector(".bar > span").style.width = `${100 * (score ?? 0)}%`;
    row.querySelector(".value").textContent = (score?.toFixed(2) ?? "") + (isFlagged ? " flagged" : "");
  }
}

function* changes({ text, edits }) {
  const characters = [...text]; // Edits count code points, and a string's indices do not.
  const marked = (tag, words) => words && Object.assign(document.createElement(tag), { textContent: words });
  let position = 0;
  for (const { start, end, replacement } of edits) {
    yield characters.slice(position, start).join("");
    yield marked("del", characters.slice(start, end).join(""));
    yield marked("ins", replacement);
    position = end;
  }
  yield characters.slice(position).join("");
}
