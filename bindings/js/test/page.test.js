import assert from "node:assert/strict";
import { test } from "node:test";
import { Model } from "rawops";
import { launchChromium } from "./browser.js";
import { ROOT, serve } from "./support.js";

test("in Chromium", async (t) => {
  const { url } = await serve(t, { "/": ROOT });
  const browser = await launchChromium();
  t.after(() => browser.close());

  const page = await browser.newPage();
  const complaints = [];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  await page.goto(`${url}/bindings/js/example/index.html`);

  await t.test("the example trains its model", async () => {
    await page.waitForSelector("#train:enabled");
    assert.equal(await page.textContent("#prediction"), "9.00");
    await page.click("#train");
    assert.equal(await page.textContent("#prediction"), "12.00");
    assert.deepEqual(complaints, []);
  });

  await t.test("what a page saves loads there and in Node", async () => {
    const { files, reloaded, refusal } = await page.evaluate(async () => {
      const { Model } = await import("rawops");
      const model = await Model.load("/tests/files/objects_model");

      model.variable("weights/0").assign(5);
      const files = model.toFiles();
      const again = await Model.load(files);
      const refusal = await (async () => model.save("saved"))().catch((error) => error.code);
      return { files, refusal, reloaded: again.call("serving_default", { x: [4] }).y.toArray() };
    });

    assert.deepEqual([reloaded, refusal], [[21], "UNIMPLEMENTED"]);
    assert.deepEqual(
      (await Model.load(files)).call("serving_default", { x: [4] }).y.toArray(),
      [21],
    );
  });

  await t.test("a worker runs a model", async () => {
    const answer = await page.evaluate(() => {
      const worker = new Worker("../test/worker.js", { type: "module" });

      return new Promise((resolve, reject) => {
        worker.onmessage = (event) => resolve(event.data);
        worker.onerror = (event) => reject(new Error(event.message));
      });
    });
    assert.deepEqual(answer, [9]);
  });
});
