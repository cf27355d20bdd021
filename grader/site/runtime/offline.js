// Call `keepOffline()` when the site has loaded. Its promise gives whether the site now works offline:
// browsers allow that only over https and on localhost.

export async function keepOffline() {
  try {
    await navigator.serviceWorker.register(new URL("../service-worker.js", import.meta.url));
    await navigator.serviceWorker.ready;
    return true;
  } catch {
    return false;
  }
}
