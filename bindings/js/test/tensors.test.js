import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { rawOps, Tensor, Variable } from "rawops";
import { assertInvalid, failure } from "./support.js";

const EXTREMES = {
  float32: [-Infinity, 2 ** -149, NaN, -0],
  float64: [Number.MAX_VALUE, 0.1],
  float16: [65504, -0.5],
  bfloat16: [2 ** 100, 3],
  int8: [-128, 127],
  int16: [-32768, 32767],
  int32: [-(2 ** 31), 2 ** 31 - 1],
  int64: [-(2n ** 63n), 2n ** 63n - 1n],
  uint8: [0, 255],
  uint16: [0, 65535],
  uint32: [0, 2 ** 32 - 1],
  uint64: [0n, 2n ** 64n - 1n],
  bool: [true, false],
  string: ["", "\ufeffżółw\0🐢"],
};

test("every dtype keeps its extremes", () => {
  for (const [dtype, values] of Object.entries(EXTREMES)) {
    const tensor = Tensor.from([values, values], { dtype });

    assert.deepEqual([tensor.dtype, tensor.shape], [dtype, [2, values.length]]);
    assert.deepEqual(tensor.toArray(), [values, values]);
    assert.equal(Tensor.from(values[1], { dtype }).toArray(), values[1]);
  }
});

test("an integer must fit", () => {
  for (const dtype of Object.keys(EXTREMES).filter((name) => name.includes("int"))) {
    const [least, most] = EXTREMES[dtype].map(BigInt);

    for (const value of [least - 1n, most + 1n, 0.5, NaN, 2 ** 53, true, "1", null])
      assertInvalid(() => Tensor.from([value], { dtype }), new RegExp(`^${dtype} cannot hold`));
  }
  assertInvalid(() => Tensor.from(2, { dtype: "bool" }), /bool cannot hold 2/);
  assertInvalid(() => Tensor.from(Int32Array.of(256), { dtype: "uint8" }), /cannot hold 256/);
});

test("a value has a natural dtype", () => {
  const dtypeOf = (value) => Tensor.from(value).dtype;

  assert.deepEqual([1, [], [[1n]], true, "a"].map(dtypeOf), [
    "float32",
    "float32",
    "int64",
    "bool",
    "string",
  ]);
  assert.equal(dtypeOf([Int16Array.of(1), Int16Array.of(2)]), "int16");
  assert.deepEqual([new Uint8ClampedArray(1), Buffer.alloc(1)].map(dtypeOf), ["uint8", "uint8"]);
});

test("data crosses by copy, in row-major order", () => {
  const source = Float32Array.of(0, 1, 2, 3, 4, 5, 6).subarray(1);
  const tensor = Tensor.from(source, { shape: [2, 3] });

  source.fill(0);
  tensor.data().fill(0);
  assert.deepEqual(tensor.data(), Float32Array.of(1, 2, 3, 4, 5, 6));
  assert.deepEqual([tensor.size, tensor.toArray()[1]], [6, [4, 5, 6]]);
  assert.equal(String(tensor), "Tensor(float32, [2, 3])");
  assert.deepEqual(Tensor.from([], { shape: [2, 0, 3] }).toArray(), [[], []]);
});

test("strings may be any bytes", () => {
  const tensor = Tensor.from([Uint8Array.of(255, 0), "a"], { dtype: "string" });

  assert.deepEqual(tensor.bytes(), [Uint8Array.of(255, 0), Uint8Array.of(97)]);
  assertInvalid(() => tensor.toArray(), /string 0 is not UTF-8/);
  assertInvalid(() => tensor.data(), /no typed array holds elements of string/);
});

test("bad values are refused", () => {
  const cycle = [];
  cycle.push(cycle);

  assertInvalid(() => Tensor.from([[1], [1, 2]]), /ragged/);
  assertInvalid(() => Tensor.from([[1], 2]), /ragged/);
  assertInvalid(() => Tensor.from([1, [2]]), /cannot hold an object of class Array/);
  assertInvalid(() => Tensor.from(new Array(2)), /cannot hold undefined/);
  assertInvalid(() => Tensor.from(["a", 1]), /string cannot hold 1/);
  assertInvalid(() => Tensor.from(cycle), /at most 32 deep/);
  assertInvalid(() => Tensor.from([1], { shape: [2] }), /has 2 elements, but 1 came/);
  assertInvalid(() => Tensor.from([1], { shape: [-1] }), /whole numbers/);
  assertInvalid(() => Tensor.from(1, { dtype: "toString" }), /is no dtype/);
  assertInvalid(() => Tensor.from(1, { dtype: "resource" }), /numeric or boolean/);
  assertInvalid(() => Tensor.from(1, { type: "int32" }), /no option 'type'/);
  assertInvalid(() => Tensor.from([1], [1]), /expected an object with options/);
  assertInvalid(() => new Tensor(8), /Tensor.from/);
});

test("sizes past 32 bits are refused, and memory grows below them", () => {
  const small = Tensor.from([1, 2]);

  for (const dims of [[2 ** 29], [2 ** 30], [2 ** 30 + 1], [2 ** 16, 2 ** 16]])
    assert.throws(
      () => rawOps.Fill({ dims, value: 1 }),
      failure("RESOURCE_EXHAUSTED", /out of memory/),
    );

  assert.equal(
    Tensor.from(new Uint8Array(2 ** 26).fill(7))
      .data()
      .at(-1),
    7,
  );
  assert.deepEqual(small.toArray(), [1, 2]);
});

test("a variable changes, and what was read does not", () => {
  const v = new Variable([1, 2], { dtype: "int32" });
  const before = v.read();

  assert.deepEqual(
    v
      .assignAdd([1, 1])
      .assignSub(Tensor.from(Int32Array.of(0, 5)))
      .toArray(),
    [2, -2],
  );
  assert.deepEqual(new Variable(v).assignAdd(v).toArray(), [4, -4]);
  assert.deepEqual([v.dtype, v.shape, before.toArray()], ["int32", [2], [1, 2]]);
  assert.equal(new Variable(8).assign(3).toArray(), 3);
});

test("an update that fails changes nothing", () => {
  const v = new Variable([1, 2], { dtype: "int32" });

  assertInvalid(() => v.assign([1, 2, 3]), /shape/);
  assertInvalid(() => v.assignAdd([1, 0.5]), /cannot hold 0.5/);
  assertInvalid(() => v.assignSub(Tensor.from([1, 1])), /float32/);
  assertInvalid(() => new Variable(v, { dtype: "int64" }), /int64/);
  assert.deepEqual(v.toArray(), [1, 2]);
});

test("tensors and variables compare, print and serialise", () => {
  const [loss, pair] = [Tensor.from([0.25]), new Variable([1, 2])];

  assert.deepEqual([loss < 0.5, loss >= 0.5, new Variable(2) * 3], [true, false, 6]);
  assertInvalid(() => pair < 3, /not one element/);
  assertInvalid(() => Tensor.from(loss), /already/);
  assert.equal(JSON.stringify({ loss, pair }), '{"loss":[0.25],"pair":[1,2]}');
  assert.equal(inspect([loss, pair]), "[ Tensor(float32, [1]) 0.25, Variable(float32, [2]) ]");
});
