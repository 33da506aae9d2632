// A run's actions. A form or a button names its REST endpoint in `data-action`.
import * as files from "./files.js";
import { forgetAll, keep, recall } from "./memory.js";
import { drawDiffs, isOpen, refresh } from "./page.js";
import { actionUrl, inTurn, newKey, write } from "./service.js";

const { debrief } = document.getElementById("run").dataset;
const command = document.getElementById("command");
const drafts = [...document.querySelectorAll("[data-draft]")];
const underWay = new Set();

function setDraft(field, value) {
  field.value = value;
  keep(`draft:${field.dataset.draft}`, value || null);
  if (field === command) field.rows = Math.min(value.split("\n").length, 6);
}

/** The request is kept until it is answered, so a reload sends it again under the same key. */
async function send(pending) {
  const { action, body, key, draft } = pending;
  const field = drafts.find((one) => one.dataset.draft === draft);
  if (keep("pending", pending) && field && field.value === body[field.name]) setDraft(field, "");
  try {
    await write("POST", actionUrl(action), JSON.stringify(body), key);
  } catch (refusal) {
    if (field && !field.value) setDraft(field, body[field.name]);
    throw refusal;
  } finally {
    keep("pending", null);
    await refresh();
    await files.catchUp();
  }
  if (action === "questions/") field.form.scrollIntoView({ block: "nearest" });
  if (action !== "submission/") return;
  forgetAll();
  if (debrief && document.getElementById("score")) location.assign(debrief);
}

async function act(source, body = {}) {
  const { action, doing } = source.dataset;
  const draft = source.querySelector("[data-draft]")?.dataset.draft;
  const same = JSON.stringify([action, body]);
  if (underWay.has(same)) return; // a second click must not be charged too
  underWay.add(same);
  source.ariaBusy = true;
  await inTurn(async () => {
    await files.save();
    await send({ action, body, key: newKey(), draft, doing });
  }, doing);
  source.ariaBusy = null;
  underWay.delete(same);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.action) return;
  event.preventDefault();
  const body = Object.fromEntries(new FormData(form));
  for (const field of form.querySelectorAll("[type=number]")) body[field.name] = field.valueAsNumber;
  act(form, body);
});
document.addEventListener("click", (event) => {
  const { target, detail } = event;
  if (detail > 1 && target.matches("[data-action] button")) event.preventDefault();
  else if (detail <= 1 && target.matches("button[data-action]")) act(target);
});

for (const field of drafts) {
  setDraft(field, recall(`draft:${field.dataset.draft}`) ?? "");
  field.addEventListener("input", () => setDraft(field, field.value));
  field.addEventListener("keydown", (event) => {
    const sends = field === command ? !event.shiftKey : event.ctrlKey || event.metaKey;
    if (event.key !== "Enter" || event.isComposing || !sends) return;
    event.preventDefault();
    field.form.requestSubmit();
  });
}

// Up and down walk through earlier commands, and back to the one that was being typed.
let back = 0;
let typed = "";
command.addEventListener("keydown", (event) => {
  const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
  const { value, selectionStart } = command;
  const beyond = step > 0 ? value.slice(0, selectionStart) : value.slice(selectionStart);
  if (!step || beyond.includes("\n")) return;
  event.preventDefault();
  if (back === 0) typed = value;
  const past = [...document.querySelectorAll("#transcript .typed")].map((line) => line.textContent);
  back = Math.max(0, Math.min(back + step, past.length));
  setDraft(command, back ? past.at(-back) : typed);
});
command.form.addEventListener("submit", () => (back = 0));

document.getElementById("enlarge").addEventListener("click", ({ target }) => {
  target.ariaPressed = target.ariaPressed !== "true";
});

const deadline = document.getElementById("deadline");
const skew = deadline?.dataset.now * 1000 - Date.now(); // this computer's clock may be wrong
function countDown() {
  const minutes = Math.ceil((new Date(deadline.dateTime) - Date.now() - skew) / 60_000);
  deadline.textContent = minutes > 0 ? `in ${minutes} min` : "now";
  deadline.classList.toggle("bad", minutes <= 10);
  // What is not saved by the deadline is not graded.
  if (minutes <= 1) inTurn(() => files.save().finally(refresh).then(files.catchUp));
  if (isOpen()) setTimeout(countDown, 5000);
}
if (deadline) countDown();

document.querySelector(".panes").inert = false; // until now, a click would have been lost
inTurn(() => drawDiffs().then(files.restore));
const pending = recall("pending");
if (pending) {
  const same = JSON.stringify([pending.action, pending.body]);
  underWay.add(same);
  inTurn(() => send(pending), pending.doing).then(() => underWay.delete(same));
}
