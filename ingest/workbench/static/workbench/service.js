// Requests to the service. They outlast a restart: each is sent again until it is answered.
const { api, csrf } = document.getElementById("run").dataset;
const activity = document.getElementById("activity");
const problem = document.getElementById("problem");
const RETRY_MS = 1500;
const TRY_AGAIN = [429, 502, 504];

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

async function cause(response) {
  if (response.headers.get("Content-Type")?.startsWith("application/json")) return (await response.json()).error;
  const message = parse(await response.text()).querySelector("[role=alert]")?.textContent;
  return { message: message ?? `The service answered ${response.status}.` };
}

/** The body of the reply, as a Blob. Throws the service's own words if it refuses. */
export async function request(url, options = {}) {
  const doing = activity.textContent;
  for (let again = false; ; again = true) {
    let refusal;
    try {
      const response = await fetch(url, options);
      if (response.status === 401 || response.redirected) {
        location.reload(); // to sign in; what is under way is kept
        return new Promise(() => {});
      }
      if (response.ok) {
        if (again) activity.textContent = doing;
        return await response.blob();
      }
      if (!TRY_AGAIN.includes(response.status)) refusal = await cause(response);
    } catch (error) {
      if (!(error instanceof TypeError)) throw error; // fetch's word for no connection
    }
    if (refusal && refusal.code !== "busy") throw new Error(refusal.message);
    activity.textContent = refusal ? "An earlier command is still running…" : "Reconnecting…";
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export const newKey = () => crypto.randomUUID();

/** Acts as an agent would, by REST. The key makes it happen once, however often it is sent. */
export function write(method, url, body, key = newKey()) {
  const type = method === "POST" ? "application/json" : "application/octet-stream";
  return request(url, { method, body, headers: { "Content-Type": type, "X-CSRFToken": csrf, "Idempotency-Key": key } });
}

export const actionUrl = (action) => api + action;
export const fileUrl = (path) => `${api}files/${path.split("/").map(encodeURIComponent).join("/")}`;
export const pageUrl = (part, query) => `${location.pathname}${part}?${new URLSearchParams(query)}`;

/** One of our own pages. Its templates have escaped all that people wrote. */
export const html = async (url) => parse(await (await request(url)).text());

/** A file's exact text. Throws a TypeError if it is not UTF-8. */
export async function text(url) {
  const bytes = await (await request(url)).arrayBuffer();
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
}

export function complain(error) {
  problem.firstElementChild.textContent = error.message;
  problem.hidden = false;
}
problem.querySelector("button").addEventListener("click", () => (problem.hidden = true));

let queue = Promise.resolve();

/** Does one thing at a time, in the order asked, and shows what goes wrong. */
export function inTurn(work, doing = "") {
  queue = queue.then(async () => {
    if (doing) problem.hidden = true;
    activity.textContent = doing;
    await work().catch(complain);
    activity.textContent = "";
  });
  return queue;
}
