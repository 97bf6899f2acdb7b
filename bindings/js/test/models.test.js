import assert from "node:assert/strict";
import fs, { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Model, rawOps, valueAndGradients } from "rawops";
import { assertInvalid, failure, OBJECTS, SESSIONS, serve, temporaryFolder } from "./support.js";

const predict = (model) => model.call("serving_default", { x: [4] }).y.toArray()[0];

test("a model lists and runs its signatures", async () => {
  const model = await Model.load(pathToFileURL(OBJECTS));

  assert.deepEqual(Object.keys(model.signatures), [
    "count",
    "serving_default",
    "spectrum",
    "train",
  ]);
  assert.deepEqual(model.signatures.train.inputs.x, { dtype: "float32", shape: [null] });
  assert.equal(predict(model), 9);

  const { ids, counts } = model.call("count", { words: ["green", "old"] });
  assert.deepEqual(
    [ids.toArray(), counts.toArray()],
    [
      [1n, -1n],
      [1n, 8n],
    ],
  );
});

test("tags pick a MetaGraph of TensorFlow 1", async () => {
  const model = await Model.load(SESSIONS, { tags: "serve" });

  assert.deepEqual(model.call("step", { x: [1, 1] }), {});
  assert.deepEqual(model.variable("w").toArray(), [3, 4]);
  assert.equal(model.signatures.serving_default.inputs.z.shape, null);
  await assert.rejects(Model.load(SESSIONS, { tags: "tpu" }), failure("NOT_FOUND", /tpu/));
});

test("bad calls are refused", async () => {
  const model = await Model.load(OBJECTS);

  assert.throws(() => model.call("guess"), /'guess'/);
  assert.throws(() => model.variable("nothing"), failure("NOT_FOUND", /nothing/));
  assert.throws(() => model.call("spectrum", { x: [1] }), /RFFT/);
  assertInvalid(() => model.call({ x: [1] }), /name of a signature/);
  assertInvalid(() => model.call("train\0"), /without NUL/);
  assertInvalid(() => model.call("train", { z: 1 }), /no input 'z'. There are: rate, x, y/);
  assertInvalid(() => model.call("train", { x: [1] }), /without the input 'y'/);
  assertInvalid(
    () => model.call("count", { words: [1] }),
    /the input 'words': string cannot hold 1/,
  );
  await assert.rejects(Model.load(join(OBJECTS, "none")), failure("NOT_FOUND", /none/));
  await assert.rejects(Model.load(null), failure("INVALID_ARGUMENT", /a path, a URL/));

  const weight = model.variable("weights/0");
  model.dispose();
  assert.throws(() => predict(model), failure("FAILED_PRECONDITION", /disposed/));
  assert.equal(weight.toArray(), 2);
});

test("a step by gradients equals the model's own", async () => {
  const [own, ours] = [await Model.load(OBJECTS), await Model.load(OBJECTS)];
  const weights = ["weights/0", "weights/1"].map((name) => ours.variable(name));
  const { gradients } = valueAndGradients(
    () => rawOps.SquaredDifference({ x: ours.call("serving_default", { x: [3] }).y, y: [5] }),
    weights,
  );

  for (const [i, weight] of weights.entries())
    rawOps.ResourceApplyGradientDescent({ var: weight, alpha: 0.25, delta: gradients[i] });
  assert.equal(own.call("train", { x: [3], y: [5], rate: 0.25 }).loss.toArray(), 4);
  assert.deepEqual([predict(own), predict(ours)], [-4, -4]);
  assert.deepEqual(ours.trainableNames.toSorted(), ["b", "calls", "w"]);
  assert.ok(ours.trainableNames.every((name) => ours.variableNames.includes(name)));
});

test("a save replaces a model, and keeps its tables and assets", async (t) => {
  const folder = join(temporaryFolder(t), "żółw 100%");
  const model = await Model.load(OBJECTS);

  model.save(folder);
  model.variable("weights/1").assign(2);
  model.call("count", { words: ["new"] });
  model.save(folder);

  const again = await Model.load(folder);
  const { ids, counts } = again.call("count", { words: ["new", "red"] });
  assert.deepEqual([predict(again), ids.toArray(), counts.toArray()], [10, [-1n, 0n], [2n, 1n]]);
  assert.deepEqual(readdirSync(folder), ["assets", "saved_model.pb", "variables"]);
  assert.throws(() => model.save("https://localhost/model"), failure("UNIMPLEMENTED", /toFiles/));
});

test("a save syncs, and a failure at any rename leaves one whole model", async (t) => {
  const folder = temporaryFolder(t);
  const [old, changed] = [await Model.load(OBJECTS), await Model.load(OBJECTS)];
  const [rename, sync] = [fs.renameSync, t.mock.method(fs, "fsyncSync")];
  const seen = new Set();
  let left = Infinity;

  changed.variable("weights/1").assign(2);
  t.mock.method(fs, "renameSync", (from, to) => {
    if (left-- <= 0) throw Object.assign(new Error(), { code: "EIO" });
    rename(from, to);
  });

  for (let allowed = 0, isSaved = false; !isSaved; allowed++) {
    left = Infinity;
    old.save(folder);
    left = allowed;
    try {
      changed.save(folder);
      isSaved = true;
    } catch (error) {
      assert.match(error.message, /cannot save/);
    }
    seen.add(predict(await Model.load(folder)));
  }
  assert.deepEqual([...seen], [9, 10]);
  assert.ok(sync.mock.callCount() > 0);
});

test("a model goes to bytes and back, again and again", async () => {
  const model = await Model.load((await Model.load(OBJECTS)).toFiles());

  model.variable("weights/0").assign(3);
  const files = model.toFiles();
  assert.equal(predict(await Model.load(files)), 13);
  assert.deepEqual(
    Buffer.from(files["assets/words.txt"]),
    readFileSync(join(OBJECTS, "assets/words.txt")),
  );

  for (const path of ["../x", "/x", "a//b", "a\\b"])
    await assert.rejects(Model.load({ [path]: new Uint8Array() }), /no path inside/);
  await assert.rejects(Model.load({ "saved_model.pb": "text" }), /must be a Uint8Array/);
  await assert.rejects(Model.load({}), failure("NOT_FOUND", /^cannot load 'the files'/));
});

test("a URL brings just the files that the model needs", async (t) => {
  const { url, requests } = await serve(t, { "/a b/": OBJECTS, "/old/": SESSIONS });
  const model = await Model.load(`${url}/a b?key=1`);

  assert.deepEqual(model.call("count", { words: ["green"] }).ids.toArray(), [1n]);
  assert.deepEqual(requests.toSorted(), [
    "/a%20b/assets/words.txt?key=1",
    "/a%20b/saved_model.pb?key=1",
    "/a%20b/variables/variables.data-00000-of-00001?key=1",
    "/a%20b/variables/variables.index?key=1",
  ]);

  for (const source of [new URL(`${url}/old/`), `${url}/old/saved_model.pb`])
    assert.equal((await Model.load(source)).call("text").text.toArray(), "red\ngreen\n");
});

test("a URL's failure names the URL, without its query", async (t) => {
  const folder = temporaryFolder(t);
  const { url } = await serve(t, { "/model/": folder });
  const load = (options) => Model.load(`${url}/model?secret`, options);

  await assert.rejects(
    load(),
    failure("NOT_FOUND", `cannot load '${url}/model': it has no saved_model.pb`),
  );

  cpSync(OBJECTS, folder, { recursive: true });
  rmSync(join(folder, "variables/variables.data-00000-of-00001"));
  await assert.rejects(
    load(),
    failure("NOT_FOUND", /'http:.*\/model\/variables\/variables.data-0.*missing/),
  );

  const refuse = async () => new Response("", { status: 403 });
  await assert.rejects(
    load({ fetch: refuse }),
    failure("PERMISSION_DENIED", /saved_model.pb': .* 403/),
  );
  await assert.rejects(
    load({ fetch: () => Promise.reject(new Error("offline")) }),
    failure("UNAVAILABLE", /offline/),
  );
  await assert.rejects(Model.load("http://"), failure("INVALID_ARGUMENT", /is no URL/));
});
