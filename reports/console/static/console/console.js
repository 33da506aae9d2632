// The pages work without this. It keeps live parts fresh, and tells of slow or final actions.
const PAUSE_MS = 2000;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const links = (part) => [...part.querySelectorAll("a, [tabindex]")];

function replace(part, fresh) {
  const focused = links(part).indexOf(document.activeElement);
  part.replaceWith(fresh);
  links(fresh)[focused]?.focus({ preventScroll: true });
}

async function refresh() {
  const reply = await fetch(location.href);
  if (!reply.ok || reply.redirected) return;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && !fresh.isEqualNode(part)) replace(part, fresh);
  }
}

async function follow() {
  let took = 0;
  while (document.querySelector("[data-live]")) {
    // A page that is slow to make is asked for less often.
    await sleep(PAUSE_MS + 4 * took);
    if (document.hidden || !getSelection().isCollapsed) continue;
    const began = performance.now();
    await refresh().catch(() => {}); // the server may be restarting
    took = performance.now() - began;
  }
}

document.addEventListener("submit", (event) => {
  const { confirm: question, slow } = event.target.dataset;
  const button = event.submitter;
  if ((question && !confirm(question)) || button?.ariaBusy) {
    event.preventDefault();
  } else if (slow && button) {
    const label = button.textContent;
    Object.assign(button, { textContent: slow, ariaBusy: "true" });
    const restore = () => Object.assign(button, { textContent: label, ariaBusy: null });
    addEventListener("pageshow", restore, { once: true });
  }
});

follow();
