// Reaching the server, also after it has been started again.
//
// It comes back on the same port with a new token. A tab that is opened at the new address tells
// the older tabs, which then save what they hold.

export const FOLDER = document.body.dataset.folder; // a hash of its path

const IS_SIGNED_IN = Boolean(document.body.dataset.marker); // to `grade serve`
const STOPPED = IS_SIGNED_IN
  ? "The server can't be reached. Keep this tab open, and your marks are saved when it is back."
  : "grade review has stopped. Keep this tab open, and start it again.";
const RESTARTED = "grade review has a new address. Open it in a new tab, and keep this one open.";
const tabs = new BroadcastChannel(FOLDER);

export function onNewAddress(reconnect) {
  tabs.onmessage = ({ data: path }) => {
    if (path === location.pathname) return;
    history.replaceState(null, "", path + location.hash);
    reconnect();
  };
  tabs.postMessage(location.pathname);
}

// The answer as JSON, or as text where nothing is posted.
export async function request(path, posted) {
  const headers = { "Content-Type": "application/json" };
  const options = posted ? { method: "POST", headers, body: JSON.stringify(posted) } : {};
  const response = await fetch(path, options).catch(() => {
    throw new Error(STOPPED);
  });
  if (response.status === 403 && !IS_SIGNED_IN) throw new Error(RESTARTED);
  if (response.status >= 502) throw new Error(STOPPED); // says a proxy
  if (!response.ok) {
    const hasLostMarks = response.headers.has("X-Lost-Marks");
    throw Object.assign(new Error(await response.text()), { hasLostMarks });
  }
  return posted ? response.json() : response.text();
}
