// Reading what build.py packs.

/** The files in one of build.py's packs, each as its name and its bytes. */
export async function download(name) {
  // With no service worker, the browser's own cache would keep an old course's checks.
  const response = await fetch(new URL(`${name}.pack`, import.meta.url), { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name}.pack could not be loaded (${response.status}).`);
  const unzipped = new Response(response.body.pipeThrough(new DecompressionStream("gzip")));
  const pack = new Uint8Array(await unzipped.arrayBuffer());
  let end = pack.indexOf("\n".charCodeAt()) + 1;
  const index = JSON.parse(new TextDecoder().decode(pack.subarray(0, end)));
  return index.map(([path, size]) => [path, pack.subarray(end, (end += size))]);
}
