// `node tools/build.js FOLDER` fills generated/ from what CMake built in FOLDER, and lib/ from src/.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { declareFunctions } from "./functions.js";
import { declareOps } from "./ops.js";

const built = resolve(process.argv[2]);
process.chdir(fileURLToPath(new URL("..", import.meta.url)));

for (const folder of ["generated", "lib"]) rmSync(folder, { recursive: true, force: true });
for (const folder of ["generated", "src/generated"]) mkdirSync(folder, { recursive: true });

const wasm = readFileSync(`${built}/node.out/rawops.wasm`);
assert(wasm.equals(readFileSync(`${built}/web.out/rawops.wasm`)), "both must share one module");
writeFileSync("generated/rawops.wasm", wasm);

for (const system of ["node", "web"]) {
  copyFileSync(`${built}/${system}.out/rawops.js`, `generated/${system}.js`);
  writeFileSync(
    `generated/${system}.d.ts`,
    "export default function instantiate(): Promise<never>;\n",
  );
}

const header = readFileSync("../../native/include/rawops.h", "utf8");
writeFileSync("generated/functions.d.ts", declareFunctions(header));

// The types of the ops come from the running package, so it is checked only afterwards.
const tsc = (...flags) => execFileSync("node_modules/.bin/tsc", flags, { stdio: "inherit" });
tsc("--noCheck", "--declaration", "false");
writeFileSync("src/generated/ops.ts", await declareOps());
tsc();
