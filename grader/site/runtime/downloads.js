// Watching a worker's downloads. Pyodide waits for ever on one that fails, and tells nobody.

/** Gives a promise that is only ever rejected: when a file that this worker fetches doesn't arrive. */
export function watchDownloads(onProgress = () => {}) {
  const original = fetch;
  return new Promise((_, reject) => {
    globalThis.fetch = (address, options) => {
      const name = String(address).split("/").at(-1);
      const response = original(address, options);
      response
        .then((arrived) => readToEnd(arrived.clone(), onProgress))
        .catch(() => reject(new Error(`${name} could not be downloaded.`)));
      return response;
    };
  });
}

async function readToEnd(response, onProgress) {
  if (!response.ok) throw new Error(response.statusText);
  const reader = response.body.getReader();
  while (!(await reader.read()).done) onProgress();
}
