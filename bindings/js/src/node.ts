// The package in Node.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import instantiate from "../generated/node.js";
import { parseUrl, TemporaryFolder, useSystem } from "./files.js";
import { useLibrary } from "./library.js";
import { defineOps } from "./ops.js";

useLibrary(await instantiate());
defineOps();
useSystem({
  hasDisk: true,
  locate(source) {
    if (/^file:\/\//i.test(String(source))) return fileURLToPath(source);
    return /^https?:\/\//i.test(String(source)) ? parseUrl(source) : source;
  },
  makeTemporaryFolder: () => realpathSync(mkdtempSync(join(tmpdir(), "rawops-"))),
});

process.on("exit", () => {
  for (const { path } of TemporaryFolder.live) rmSync(path, { recursive: true, force: true });
});

export * from "./index.js";
