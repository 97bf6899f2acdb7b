import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
export const ROOT = join(PACKAGE, "../..");

// TensorFlow saved both. In the first, serving_default gives y = 2 x + 1.
export const OBJECTS = join(ROOT, "tests/files/objects_model");
export const SESSIONS = join(ROOT, "tests/files/sessions_model");

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/** What assert.throws and assert.rejects should find. */
export function failure(code, message) {
  return { name: "RawOpsError", code, message };
}

export function assertInvalid(work, message) {
  assert.throws(work, failure("INVALID_ARGUMENT", message));
}

export function temporaryFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "test-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Serves folders under prefixes, until the test ends. `requests` lists what was asked for. */
export async function serve(t, folders) {
  const requests = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://localhost").pathname);
    const prefix = Object.keys(folders).find((one) => path.startsWith(one));

    requests.push(request.url);
    try {
      const data = readFileSync(join(folders[prefix], path.slice(prefix.length)));
      response.writeHead(200, { "content-type": TYPES[extname(path)] ?? "text/plain" }).end(data);
    } catch {
      response.writeHead(404).end();
    }
  });

  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
