// The open file. Only one is ever unsaved, and it is saved before anything else is done.
import { edit } from "./editor.js";
import { keep, recall } from "./memory.js";
import { drawDiffs, isOpen, refresh, showTab } from "./page.js";
import { fileUrl, html, inTurn, pageUrl, text, write } from "./service.js";

const viewer = document.getElementById("viewer");
const nothing = viewer.firstElementChild;
const naming = document.getElementById("naming");
let shown = null; // { path, view, version, saved, editor }
let draftIsKept = true;

const listed = (path) => [...document.querySelectorAll("#tree [data-file]")].find((one) => one.dataset.file === path);
const unsaved = () => shown?.editor && shown.editor.state.sliceDoc() !== shown.saved;

function noteChange() {
  const { path, version, editor } = shown;
  draftIsKept = keep("draft", unsaved() ? { path, version, text: editor.state.sliceDoc() } : null);
  document.getElementById("saving").textContent = unsaved() ? "Unsaved" : "Saved";
}

function markShown() {
  document.querySelector("#tree [aria-current]")?.removeAttribute("aria-current");
  listed(shown?.path)?.setAttribute("aria-current", "true");
}

function close() {
  shown?.editor?.destroy();
  shown = null;
  keep("file", null);
  viewer.replaceChildren(nothing);
}

async function show(path, view = {}) {
  const draft = isOpen() && recall("draft")?.path === path ? recall("draft") : null;
  const page = await html(pageUrl("file/", { path, ...view, ...(draft && { source: true }) }));
  const host = page.querySelector(".editor");
  const saved = host && (await text(fileUrl(path)));
  await save(); // what was typed while this one was fetched
  const focused = viewer.contains(document.activeElement) && document.activeElement.cloneNode(true);
  close();
  viewer.replaceChildren(...page.body.children);
  Object.assign(viewer.querySelector("[download]"), { href: fileUrl(path), download: path.split("/").pop() });
  shown = { path, view, saved, version: listed(path)?.dataset.version };
  keep("file", path);
  markShown();
  [...viewer.querySelectorAll("button, input, select")].find((one) => focused && sameControl(one, focused))?.focus();
  if (!host) return;
  const readOnly = !(host.dataset.editable && isOpen());
  shown.editor = edit(host, path, draft?.text ?? saved, { readOnly, onChange: noteChange });
  if (draft) noteChange();
  if (draft && unsaved() && draft.version !== shown.version) {
    throw new Error(`${path} has changed since you began this draft. Saving replaces those changes.`);
  }
}

const sameControl = (a, b) => a.tagName === b.tagName && a.name === b.name && a.textContent === b.textContent;

export async function save() {
  if (!unsaved() || !isOpen()) return;
  const content = shown.editor.state.sliceDoc();
  await write("PUT", fileUrl(shown.path), content);
  shown.saved = content;
  await refresh();
  shown.version = listed(shown.path)?.dataset.version;
  noteChange();
  markShown();
}

/** Follows what a command or a trial did to the open file. */
export async function catchUp() {
  markShown();
  if (!shown || unsaved()) return;
  const entry = listed(shown.path);
  if (entry && entry.dataset.version === shown.version && isOpen()) return;
  if (entry || (await exists(shown.path))) await show(shown.path, shown.view);
  else close();
}

async function open(path, create) {
  await save();
  if (create && !(await exists(path))) {
    await write("PUT", fileUrl(path), "");
    await refresh();
  }
  showTab("files");
  await show(path);
  if (create) shown.editor?.focus();
}

/** Asks the service, since the tree on the page may be filtered or cut short. */
async function exists(path) {
  const page = await html(pageUrl("", { find: path }));
  return [...page.querySelectorAll("#tree [data-file]")].some((one) => one.dataset.file === path);
}

async function remove() {
  await write("DELETE", fileUrl(shown.path));
  keep("draft", null);
  close();
  await refresh();
}

function change(view) {
  inTurn(async () => {
    await save();
    await show(shown.path, { ...shown.view, page: 1, ...view });
  }, "Reading…");
}

export async function restore() {
  const draft = isOpen() && recall("draft");
  if (draft && !(await exists(draft.path))) await write("PUT", fileUrl(draft.path), "").then(refresh);
  const path = draft?.path ?? recall("file");
  if (draft || listed(path)) await show(path);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  const { file, view } = button.dataset;
  if (file) inTurn(() => open(file, !button.closest("#tree")), "Opening…");
  else if (view) change({ [view]: button.value });
  else if (button.id === "save") inTurn(save, "Saving…");
  else if (button.id === "delete" && confirm(`Delete ${shown.path}?`)) inTurn(remove, "Deleting…");
  else if (button.id === "new-file") naming.showModal();
});
document.getElementById("system").addEventListener("shown", () => inTurn(() => save().then(drawDiffs)));
viewer.addEventListener("change", ({ target }) => target.dataset.view && change({ [target.dataset.view]: target.value }));
viewer.addEventListener("submit", (event) => {
  event.preventDefault();
  change(Object.fromEntries(new FormData(event.target)));
});
naming.addEventListener("submit", ({ submitter, target }) => {
  const parts = target.elements[0].value.trim().replace(/^\/workspace\//, "").split("/");
  if (submitter.value !== "create") return;
  inTurn(async () => {
    // The browser would resolve these in the address, before the service could refuse them.
    if (parts.some((part) => ["", ".", ".."].includes(part))) throw new Error("Give a path such as system/rules.py.");
    await open(parts.join("/"), true);
    target.reset();
  }, "Creating…");
});
document.getElementById("find").addEventListener("input", ({ target }) => {
  const typed = target.value;
  setTimeout(() => target.value === typed && inTurn(() => refresh().then(markShown)), 250);
});
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  inTurn(save, "Saving…");
});
addEventListener("beforeunload", (event) => draftIsKept || event.preventDefault());
