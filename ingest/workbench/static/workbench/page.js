// The page's furniture: tabs, folds, diffs, and taking the parts that the service has redrawn.
import { compare } from "./editor.js";
import { keep, recall } from "./memory.js";
import { complain, fileUrl, html, pageUrl, text } from "./service.js";

const find = document.getElementById("find");
const transcript = document.getElementById("transcript");
const drawn = new Map([...document.querySelectorAll("[data-part]")].map((part) => [part, part.innerHTML]));

export const isOpen = () => Boolean(document.getElementById("outcome").dataset.open);

export function showTab(id) {
  const chosen = document.querySelector(`[role=tab][aria-controls="${id}"]`);
  for (const tab of chosen.parentElement.children) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
  keep(`tab:${chosen.parentElement.id}`, id);
  if (id === "files") transcript.scrollTop = transcript.scrollHeight;
}

function wireTabs(list) {
  const choose = (tab) => {
    showTab(tab.getAttribute("aria-controls"));
    tab.focus();
    list.dispatchEvent(new Event("shown"));
  };
  list.addEventListener("click", ({ target }) => target !== list && choose(target.closest("[role=tab]")));
  list.addEventListener("keydown", ({ key, target }) => {
    const tabs = [...list.children].filter((tab) => tab.offsetParent);
    const at = tabs.indexOf(target);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key];
    if (to !== undefined) choose(tabs.at(to));
  });
  showTab(recall(`tab:${list.id}`) ?? list.firstElementChild.getAttribute("aria-controls"));
}

function restoreFolds(within) {
  if (within.id === "tree" && find.value) return;
  for (const fold of within.querySelectorAll("[data-keep]")) fold.open = recall(fold.dataset.keep) ?? fold.open;
}

async function drawDiff(host) {
  const { path, change } = host.parentElement.dataset;
  delete host.dataset.diff;
  try {
    const before = change === "added" ? "" : await text(pageUrl("original/", { path }));
    compare(host, path, before, change === "removed" ? "" : await text(fileUrl(path)));
  } catch (error) {
    host.className = "muted";
    host.textContent = error instanceof TypeError ? "It is not text." : error.message;
  }
}

export async function drawDiffs() {
  await Promise.all([...document.querySelectorAll("#changes:not([hidden]) [open] > [data-diff]")].map(drawDiff));
}

function showWhetherOpen() {
  document.body.classList.toggle("ended", !isOpen());
  if (!isOpen() && recall("tab:system") === "handover") showTab("files");
}

export async function refresh() {
  const page = await html(pageUrl("", { find: find.value }));
  for (const [part, before] of drawn) {
    const fresh = page.getElementById(part.id);
    if (fresh.innerHTML === before) continue;
    const hadFocus = part.contains(document.activeElement);
    drawn.set(part, fresh.innerHTML);
    Object.assign(part.dataset, fresh.dataset);
    const nodes = [...fresh.childNodes];
    // A log keeps the entries that it has, so that a screen reader says only the new ones.
    const grew = part.role === "log" && [...part.children].every((old, at) => old.isEqualNode(fresh.children[at]));
    if (grew) part.append(...[...fresh.children].slice(part.children.length));
    else part.replaceChildren(...nodes);
    restoreFolds(part);
    if (hadFocus && document.activeElement === document.body) part.closest("[tabindex]")?.focus();
    if (part === transcript) part.scrollTop = part.scrollHeight;
  }
  showWhetherOpen();
  await drawDiffs();
}

document.querySelectorAll("[role=tablist]").forEach(wireTabs);
restoreFolds(document);
showWhetherOpen();
document.addEventListener(
  "toggle",
  ({ target }) => {
    if (target.dataset.keep && !(find.value && target.closest("#tree"))) keep(target.dataset.keep, target.open);
    if (target.matches(".difference")) drawDiffs().catch(complain);
  },
  true,
);
