// `node run.js FOLDER` prints the package's size, and its speed beside TensorFlow.js's WebAssembly
// backend on the models that export_models.py saved in FOLDER.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import "@tensorflow/tfjs-backend-wasm";
import * as tf from "@tensorflow/tfjs-core";
import * as rawops from "../lib/node.js";
import { launchChromium } from "../test/browser.js";
import { PACKAGE, serve } from "../test/support.js";
import { compare } from "./compare.js";

const PEER = "bench/node_modules/@tensorflow";
const PEER_SCRIPTS = [
  `${PEER}/tfjs-core/dist/tf-core.min.js`,
  `${PEER}/tfjs-backend-wasm/dist/tf-backend-wasm.min.js`,
];
const folder = resolve(process.argv[2]);

function printSize(title, paths) {
  const files = paths.map((path) => readFileSync(join(PACKAGE, path)));
  const kilobytes = (parts) => Math.round(Buffer.concat(parts).length / 1000);

  console.log(
    `${title}: ${kilobytes(files)} kB, or ${kilobytes(files.map((file) => gzipSync(file)))} kB with gzip`,
  );
}

function printTimes(engine, rows) {
  for (const [name, batch, ours, theirs] of rows) {
    const cells = [
      engine,
      name,
      batch,
      ours.toPrecision(3),
      theirs.toPrecision(3),
      (theirs / ours).toFixed(2),
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
}

async function compareInChromium() {
  const cleanUps = [];
  const { url } = await serve(
    { after: (work) => cleanUps.push(work) },
    { "/models/": folder, "/": PACKAGE },
  );
  const browser = await launchChromium();

  try {
    const page = await browser.newPage();

    await page.goto(`${url}/package.json`);
    for (const script of PEER_SCRIPTS) await page.addScriptTag({ url: `/${script}` });

    const rows = await page.evaluate(async (peer) => {
      const { compare } = await import("/bench/compare.js");

      tf.wasm.setWasmPaths(`/${peer}/tfjs-backend-wasm/dist/`);
      return compare(await import("/lib/web.js"), tf, "/models");
    }, PEER);
    printTimes(`Chromium ${Number.parseInt(browser.version(), 10)}`, rows);
  } finally {
    await browser.close();
    for (const cleanUp of cleanUps) cleanUp();
  }
}

const ownScripts = readdirSync(join(PACKAGE, "lib")).filter((name) => name.endsWith(".js"));
printSize("rawops", [
  "generated/rawops.wasm",
  "generated/web.js",
  ...ownScripts.map((name) => `lib/${name}`),
]);
printSize("TensorFlow.js", [
  ...PEER_SCRIPTS,
  `${PEER}/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm`,
]);

console.log("| Engine | Model | Batch | rawops, ms | TensorFlow.js, ms | Times as fast |");
console.log("|---|---|---|---|---|---|");
printTimes(`Node ${Number.parseInt(process.versions.node, 10)}`, await compare(rawops, tf, folder));
await compareInChromium();
