import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { setImmediate as nextTask } from "node:timers/promises";
import { Model, memoryInUse, rawOps, Tensor, tidy, Variable, valueAndGradients } from "rawops";
import { assertInvalid, failure, OBJECTS, temporaryFolder } from "./support.js";

const MEGABYTE = 2 ** 20;
const large = () => Tensor.from(new Uint8Array(MEGABYTE));

async function collectUntil(isDone) {
  for (let round = 0; !isDone(); round++) {
    assert.ok(round < 1000, "the collector never freed it");
    globalThis.gc();
    await nextTask();
  }
}

test("dispose frees at once, and later uses throw", () => {
  const before = memoryInUse();
  const tensor = large();

  assert.ok(memoryInUse() >= before + MEGABYTE);
  tensor.dispose();
  tensor[Symbol.dispose]();
  assert.equal(memoryInUse(), before);

  for (const use of [
    () => tensor.shape,
    () => tensor.data(),
    () => rawOps.Identity({ input: tensor }),
  ])
    assert.throws(use, failure("FAILED_PRECONDITION", /the Tensor was disposed/));
});

test("tidy keeps only the tensors of its result", () => {
  let lost;
  const [kept, variable] = tidy(() => {
    const inner = tidy(() => ({ list: [Tensor.from(1)], map: new Map([[0, Tensor.from(2)]]) }));
    lost = inner.map.get(0);
    return [inner.list[0], new Variable(lost)];
  });

  assert.deepEqual([kept.toArray(), variable.toArray()], [1, 2]);
  assert.throws(() => lost.toArray(), /disposed/);
  assertInvalid(() => tidy(async () => {}), /async/);
});

test("neither work nor failures leak", async () => {
  const model = await Model.load(OBJECTS);
  const w = model.variable("weights/0");
  const work = () => {
    valueAndGradients(() => model.call("serving_default", { x: [1, 2] }).y, [w]);
    model.call("count", { words: ["old"] }).words.toArray();
    Tensor.from([1], { dtype: "float16" }).toArray();
    assert.throws(() => rawOps.AddN({ inputs: [large(), [1, "a"]] }));
    assert.throws(() => model.call("train", { x: [1], y: "a" }));
    assert.throws(() => new Variable(large(), { dtype: "bool" }));
    assert.throws(() => valueAndGradients(() => rawOps.Neg({ x: w }).missing(), [w]));
  };
  const repeat = (times) => {
    for (let i = 0; i < times; i++) tidy(work);
    return memoryInUse();
  };

  // The allocator may give a block some bytes more, but a leak would cost 16 in each round.
  const settled = repeat(3);
  assert.ok(repeat(200) < settled + 1000);
});

test("the collector frees tensors and variables", async () => {
  const before = memoryInUse();

  for (let i = 0; i < 8; i++) new Variable(large());
  assert.ok(memoryInUse() > before + 7 * MEGABYTE);
  await collectUntil(() => memoryInUse() < before + MEGABYTE);
});

test("a model that came as bytes leaves no files", async (t) => {
  const files = (await Model.load(OBJECTS)).toFiles();
  const [usual, folder] = [process.env.TMPDIR ?? "", temporaryFolder(t)];
  const count = () => readdirSync(folder).length;

  process.env.TMPDIR = folder;
  t.after(() => Object.assign(process.env, { TMPDIR: usual }));

  const model = await Model.load(files);
  assert.equal(count(), 1);
  model.dispose();
  await assert.rejects(Model.load({ ...files, "saved_model.pb": Uint8Array.of(1) }));
  assert.equal(count(), 0);

  await Model.load(files);
  await collectUntil(() => count() === 0);
});
