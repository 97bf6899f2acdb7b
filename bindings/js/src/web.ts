// The package in a page or a worker.
import instantiate from "../generated/web.js";
import { parseUrl, useSystem } from "./files.js";
import { c, useLibrary } from "./library.js";
import { defineOps } from "./ops.js";

declare const document: { baseURI: string } | undefined;
declare const location: { href: string };

let folders = 0;

useLibrary(await instantiate());
defineOps();
useSystem({
  hasDisk: false,
  locate: (source) =>
    parseUrl(source, typeof document === "undefined" ? location.href : document.baseURI),
  makeTemporaryFolder() {
    const path = `/tmp/rawops-${++folders}`;
    c.FS.mkdir(path);
    return path;
  },
});

export * from "./index.js";
