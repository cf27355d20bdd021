// Keeps a copy of the whole site, for when the server can't be reached. While it can, it is asked
// first, so an update shows at the next load. build.py puts VERSION and FILES above this.

const PREFIX = `${registration.scope} `; // several courses may share a host
const CACHE = PREFIX + VERSION;
const FRESH = { cache: "no-cache" }; // an unchanged file is not sent again

addEventListener("install", (event) => {
  const requests = FILES.map((path) => new Request(path, FRESH));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)));
  skipWaiting();
});

addEventListener("activate", (event) => event.waitUntil(takeOver()));

addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method === "GET" && request.url.startsWith(registration.scope)) {
    event.respondWith(fetch(request, FRESH).catch(() => kept(request)));
  }
});

async function takeOver() {
  const old = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await clients.claim();
}

async function kept(request) {
  const { origin, pathname } = new URL(request.url);
  const address = origin + pathname.replace(/\/$/, "/index.html");
  return (await caches.match(address, { cacheName: CACHE })) ?? Response.error();
}
