// Keeps a copy of the whole site, for when the server is away, hangs or fails. While it works, it is
// asked first, so an update shows at the next load. build.py puts VERSION and FILES above this.

const PREFIX = `${registration.scope} `; // several courses may share a host
const CACHE = PREFIX + VERSION;
const FRESH = { cache: "no-cache" }; // an unchanged file is not sent again
const PATIENCE_MS = 3000; // with a server that sends nothing

let isServerDown = false; // until the next page load, so that its files don't each wait in turn

addEventListener("install", (event) => {
  const requests = FILES.map((path) => new Request(path, FRESH));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)));
  skipWaiting();
});

addEventListener("activate", (event) => event.waitUntil(takeOver()));

addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method === "GET" && request.url.startsWith(registration.scope)) {
    event.respondWith(answer(request));
  }
});

async function takeOver() {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await clients.claim();
}

async function answer(request) {
  const { origin, pathname } = new URL(request.url);
  const address = origin + pathname.replace(/\/$/, "/index.html");
  const copy = await caches.match(address, { cacheName: CACHE });
  if (!copy) return fetch(request, FRESH);
  if (request.mode === "navigate") isServerDown = false;
  if (isServerDown) return copy;
  try {
    return await fetchWhole(request);
  } catch {
    isServerDown = true;
    return copy;
  }
}

/** Throws unless the file arrives to its end. A server's request to log in is passed on. */
async function fetchWhole(request) {
  const giveUp = new AbortController();
  let timer;
  const waitAfresh = () => {
    clearTimeout(timer);
    timer = setTimeout(() => giveUp.abort(), PATIENCE_MS);
  };
  try {
    waitAfresh();
    const response = await fetch(request, { ...FRESH, signal: giveUp.signal });
    if (response.status > 403) throw new Error(response.statusText);
    const reader = response.clone().body?.getReader();
    while (reader && !(await reader.read()).done) waitAfresh();
    return response;
  } finally {
    clearTimeout(timer);
  }
}
