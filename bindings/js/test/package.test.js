import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { OBJECTS, PACKAGE, ROOT, temporaryFolder } from "./support.js";

const read = (...path) => readFileSync(join(...path), "utf8");

test("it has the library's version, and needs and runs nothing to install", () => {
  const { version, dependencies, scripts } = JSON.parse(read(PACKAGE, "package.json"));

  assert.ok(read(ROOT, "native/CMakeLists.txt").includes(`project(rawops VERSION ${version} `));
  assert.equal(dependencies, undefined);
  assert.deepEqual(Object.keys(scripts), ["format", "lint", "test"]);
});

test("packed and installed in an empty folder", async (t) => {
  const folder = temporaryFolder(t);
  const run = (command, ...args) =>
    execFileSync(command, args, { cwd: folder, encoding: "utf8" }).trim();

  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--offline", "--no-audit", run("npm", "pack", "--silent", PACKAGE));
  cpSync(OBJECTS, join(folder, "line"), { recursive: true });

  // The blocks of a page make one program, and `EXPRESSION; // => VALUE` is a check.
  for (const page of ["bindings/js/README.md", "docs/guides/javascript.md"]) {
    await t.test(`the examples of ${page} run`, () => {
      const blocks = [...read(ROOT, page).matchAll(/^```js\n(.*?)^```/gms)].map(
        (block) => block[1],
      );
      const code = blocks
        .join("")
        .replace(/^( *)(.*); \/\/ => (.*)$/gm, "$1assert.deepEqual($2, $3);");

      assert.match(code, /assert/);
      writeFileSync(join(folder, "page.js"), `import assert from "node:assert/strict";\n${code}`);
      run(process.execPath, "page.js");
    });
  }

  await t.test("its types accept and refuse what they should", () => {
    const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];

    copyFileSync(join(PACKAGE, "test/types.ts"), join(folder, "types.ts"));
    run(join(PACKAGE, "node_modules/.bin/tsc"), ...flags, "types.ts");
  });
});
