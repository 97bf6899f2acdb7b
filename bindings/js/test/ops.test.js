import assert from "node:assert/strict";
import { test } from "node:test";
import { rawOps, Tensor, Variable, valueAndGradients } from "rawops";
import { assertInvalid, failure } from "./support.js";

const int32 = (value) => Tensor.from(value, { dtype: "int32" });
const arrays = (tensors) => tensors.map((tensor) => tensor?.toArray());

/** Small whole numbers, whose sums are exact in any order. */
function filled(shape) {
  const data = new Float32Array(shape.reduce((a, b) => a * b)).map((_, i) => ((i * i) % 11) - 5);
  return Tensor.from(data, { shape });
}

function sum(count, term) {
  let total = 0;
  for (let i = 0; i < count; i++) total += term(i);
  return total;
}

test("plain values take the dtype that the op needs", () => {
  assert.equal(rawOps.AddV2({ x: 1, y: int32([2]) }).dtype, "int32");
  assert.equal(rawOps.AddV2({ x: 1, y: 2, T: "float64" }).dtype, "float64");
  assert.deepEqual(rawOps.Sum({ input: [[1, 0.5]], reduction_indices: 1 }).toArray(), [1.5]);
  assert.equal(rawOps.StringJoin({ inputs: ["a", "b"], separator: "é" }).toArray(), "aéb");
  assertInvalid(() => rawOps.AddV2({ x: 0.5, y: int32(2) }), /^AddV2: 'x': int32 cannot hold 0.5/);
});

test("lists and several outputs", () => {
  const { y, idx } = rawOps.Unique({ x: ["a", "b", "a"] });

  assert.deepEqual(arrays([y, idx]), [
    ["a", "b"],
    [0, 1, 0],
  ]);
  assert.deepEqual(arrays(rawOps.Split({ split_dim: 0, value: [1, 2], num_split: 2 })), [[1], [2]]);
  assert.deepEqual(arrays(rawOps.IdentityN({ input: [1n, "a", int32(2)] })), [1n, "a", 2]);
  assert.deepEqual(rawOps.ConcatV2({ values: [[1], int32([2])], axis: 0 }).toArray(), [1, 2]);
  assert.equal(rawOps.NoOp(), undefined);
  assertInvalid(
    () => rawOps.DynamicStitch({ indices: [[0]], data: [[1], [2]] }),
    /'data' must have 1/,
  );
});

test("attrs of every kind", () => {
  assert.equal(rawOps.LeakyRelu({ features: -2, alpha: 0.5 }).toArray(), -1);
  assert.deepEqual(rawOps.Squeeze({ input: [[1]], squeeze_dims: [1n] }).shape, [1]);
  assert.deepEqual(rawOps.Const({ value: [true], dtype: "bool" }).toArray(), [true]);
  for (const shape of [null, [null], [2]])
    assert.deepEqual(rawOps.EnsureShape({ input: [1, 2], shape }).shape, [2]);

  assertInvalid(() => rawOps.EnsureShape({ input: [1, 2], shape: [3] }), /EnsureShape/);
  assertInvalid(() => rawOps.MatMul({ a: [[1]], b: [[1]], transpose_a: "no" }), /kind bool/);
  assertInvalid(() => rawOps.Squeeze({ input: 1, squeeze_dims: [2n ** 64n] }), /kind int/);
  assertInvalid(() => rawOps.Squeeze({ input: 1, squeeze_dims: 0 }), /expected an array/);
  assert.throws(
    () => rawOps.PartitionedCall({ args: [], Tout: [], f: "f" }),
    failure("UNIMPLEMENTED", /function/),
  );
});

test("a mistake names the op and the argument", () => {
  assertInvalid(() => rawOps.Neg({}), /^Neg: 'x': it is missing/);
  assertInvalid(
    () => rawOps.Neg({ x: 1, y: 2 }),
    /^Neg: there is no argument 'y'. There are: x, T/,
  );
  assertInvalid(() => rawOps.Neg(1), /expected an object with arguments/);
  assertInvalid(
    () => rawOps.AddV2({ x: [1, 2], y: [1, 2, 3] }),
    /^AddV2: the shapes \[2\] and \[3\]/,
  );
  assertInvalid(() => rawOps.FloorDiv({ x: int32(1), y: 0 }), /division by zero/);
});

test("what would trap in WebAssembly wraps around, as on other systems", () => {
  assert.equal(rawOps.FloorDiv({ x: int32(-(2 ** 31)), y: -1 }).toArray(), -(2 ** 31));
  assert.equal(rawOps.FloorMod({ x: -(2n ** 63n), y: -1 }).toArray(), 0n);
});

test("a variable is its handle where an op takes one, and else its value", () => {
  const table = new Variable([[1], [2]], { dtype: "float64" });

  rawOps.ResourceScatterAdd({ resource: table, indices: [1], updates: [[0.1]] });
  assert.deepEqual(rawOps.ResourceGather({ resource: table, indices: 1 }).toArray(), [2.1]);
  assert.deepEqual(rawOps.Neg({ x: table }).toArray(), [[-1], [-2.1]]);
});

test("a wait that nothing could end is refused", () => {
  const handle = rawOps.FIFOQueueV2({ component_types: ["float32"] });
  const take = () => rawOps.QueueDequeueV2({ handle, component_types: ["float32"] });

  rawOps.QueueEnqueueV2({ handle, components: [3] });
  assert.deepEqual(arrays(take()), [3]);
  assert.throws(take, failure("ABORTED", /no threads/));
});

test("products are right around the edges of a tile", () => {
  for (const rows of [1, 2, 3, 4, 5, 6, 7, 13, 50])
    for (const [depth, columns] of [
      [1, 1],
      [9, 4],
      [7, 9],
      [33, 40],
      [300, 23],
    ]) {
      const [a, b] = [filled([rows, depth]), filled([depth, columns])];
      const [x, y] = [a.data(), b.data()];
      const expected = new Float32Array(rows * columns).map((_, i) =>
        sum(depth, (k) => x[Math.floor(i / columns) * depth + k] * y[k * columns + (i % columns)]),
      );

      for (const transpose_a of [false, true])
        for (const transpose_b of [false, true]) {
          const flip = (m, does) => (does ? rawOps.Transpose({ x: m, perm: [1, 0] }) : m);
          const args = {
            a: flip(a, transpose_a),
            b: flip(b, transpose_b),
            transpose_a,
            transpose_b,
          };
          assert.ok(
            rawOps
              .MatMul(args)
              .data()
              .every((item, i) => item === expected[i]),
          );
        }
    }
});

test("convolutions are right", () => {
  for (const [side, inputs, outputs] of [
    [5, 1, 3],
    [9, 3, 8],
    [12, 16, 20],
    [16, 32, 32],
  ]) {
    const [input, filter] = [filled([1, side, side, inputs]), filled([3, 3, inputs, outputs])];
    const [[image], taps] = arrays([input, filter]);
    const result = rawOps.Conv2D({ input, filter, strides: [1, 1, 1, 1], padding: "SAME" });

    for (const [i, item] of result.data().entries()) {
      const [pixel, output] = [Math.floor(i / outputs), i % outputs];
      const expected = sum(9, (tap) => {
        const [down, across] = [Math.floor(tap / 3), tap % 3];
        const channels = image[Math.floor(pixel / side) + down - 1]?.[(pixel % side) + across - 1];
        return channels ? sum(inputs, (k) => channels[k] * taps[down][across][k][output]) : 0;
      });
      assert.ok(Math.abs(item - expected) < 0.01, `${item} should be ${expected}`);
    }
  }
});

test("gradients, of variables and tensors and of gradients", () => {
  const [v, x, unused] = [new Variable([1, 2]), Tensor.from(3), Tensor.from(0)];
  const compute = () => rawOps.Mul({ x: rawOps.Square({ x: v }), y: x });
  const { value, gradients } = valueAndGradients(compute, [v, x, unused]);

  assert.deepEqual(value.toArray(), [3, 12]);
  assert.deepEqual([...arrays(gradients.slice(0, 2)), gradients[2]], [[6, 12], 5, null]);

  const slope = () => valueAndGradients(compute, [v]).gradients[0];
  assert.deepEqual(arrays(valueAndGradients(slope, [v]).gradients), [[6, 6]]);

  assertInvalid(() => valueAndGradients(async () => x, [x]), /must return a tensor/);
  assertInvalid(() => valueAndGradients(compute, [1]), /tensors and variables/);
});

test("a value with a type of its own decides, wherever it stands", () => {
  assert.deepEqual(rawOps.AddV2({ x: 1, y: Int32Array.of(16777217) }).toArray(), [16777218]);
  assert.equal(rawOps.AddV2({ x: 1, y: 2n ** 60n }).toArray(), 2n ** 60n + 1n);
  assert.equal(rawOps.Sub({ x: 1, y: Float64Array.of(0.5) }).dtype, "float64");
  assert.equal(rawOps.Cast({ x: 123456789, DstT: "int64" }).toArray(), 123456789n);
});
