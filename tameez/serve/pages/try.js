"use strict";
const form = document.querySelector("form");
const part = (id) => document.getElementById(id);
const reasons = JSON.parse(part("result").dataset.reasons);
const NOTES = { clean: "left as it is", masked: "its abusive words are blanked" };
let request = new AbortController();

form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

form.addEventListener("input", reset);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  reset();
  const { signal } = request;
  part("waiting").textContent = "Checking…";
  const { result, problem } = await ask(Object.fromEntries(new FormData(form)), signal);
  if (signal.aborted) return;
  part("waiting").textContent = "";
  if (result) show(result);
  else part("problem").textContent = problem;
});

// A verdict belongs to the post that was sent, and so does one that is still on its way.
function reset() {
  request.abort();
  request = new AbortController();
  part("result").hidden = true;
  part("problem").textContent = part("waiting").textContent = "";
}

async function ask({ post, key = "" }, signal) {
  if (/[^!-~]/.test(key.trim())) {
    return { problem: "The API key has a curly quote, a space or another character that no key has. Paste it again." };
  }
  const headers = key ? { Authorization: `Bearer ${key.trim()}` } : {};
  const options = { method: "POST", headers, body: JSON.stringify({ texts: [post] }), signal };
  const reply = await fetch("v1/detox", options).catch(() => null);
  if (!reply) return { problem: "The server did not answer. Check that it is running, and try again." };
  const { results, error } = (await reply.json().catch(() => null)) ?? {};
  if (results?.[0]) return { result: results[0] };
  if (error?.status === "UNAUTHENTICATED") return { problem: "That API key is not valid." };
  if (error?.status && error.message) return { problem: error.message };
  const advice = reply.status === 413 ? "Try a shorter post." : "Check that the server is running behind it, and try again.";
  return { problem: `A proxy answered in place of tameez (HTTP ${reply.status}). ${advice}` };
}

function show(result) {
  const characters = [...result.text]; // Spans and edits count code points, and a string's indices do not.
  part("status").className = `status ${result.status}`;
  part("status").textContent = result.status;
  part("reason").textContent = NOTES[result.status] ?? reasons[result.reason] ?? result.reason;
  part("rewrite").hidden = !result.edits.length;
  part("output").textContent = result.output;
  part("changes").replaceChildren(...changes(characters, result.edits));
  part("abuse").hidden = !result.spans.length;
  part("spans").replaceChildren(...marks(characters, result.spans));
  part("scores").hidden = !result.scores;
  for (const row of document.querySelectorAll("[data-label]")) {
    const score = result.scores?.[row.dataset.label];
    const isFlagged = result.flags.includes(row.dataset.label);
    row.classList.toggle("over", isFlagged);
    row.querySelector(".bar > span").style.width = `${100 * (score ?? 0)}%`;
    row.querySelector(".value").textContent = (score?.toFixed(2) ?? "") + (isFlagged ? " flagged" : "");
  }
  part("result").hidden = false;
}

const element = (tag, words) => words && Object.assign(document.createElement(tag), { textContent: words });

function* changes(characters, edits) {
  let position = 0;
  for (const { start, end, replacement } of edits) {
    yield characters.slice(position, start).join("");
    yield element("del", characters.slice(start, end).join(""));
    yield element("ins", replacement);
    position = end;
  }
  yield characters.slice(position).join("");
}

// Spans that overlap become one mark, with all of their labels.
function* marks(characters, spans) {
  const merged = [];
  for (const { start, end, label } of [...spans].sort((a, b) => a.start - b.start)) {
    if (!(start < merged.at(-1)?.end)) merged.push({ start, end, labels: new Set() });
    const last = merged.at(-1);
    last.end = Math.max(last.end, end);
    last.labels.add(label);
  }
  let position = 0;
  for (const { start, end, labels } of merged) {
    yield characters.slice(position, start).join("");
    const mark = element("mark", characters.slice(start, end).join(""));
    mark.dataset.labels = [...labels].join(", ");
    yield mark;
    position = end;
  }
  yield characters.slice(position).join("");
}
