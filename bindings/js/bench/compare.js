// Times one call, from a Float32Array to a Float32Array, in both libraries. It runs in Node and in
// a page.
const [BATCHES, ROUNDS, ROUND_MILLISECONDS] = [[1, 32], 25, 10];

/** The same network on the same weights, with the fused ops that TensorFlow.js's converter picks. */
function peerOf(tf, model) {
  const read = (name) => {
    const value = model.variable(name).read();
    return tf.tensor(value.data(), value.shape);
  };
  const layers = Array.from({ length: model.trainableNames.length / 2 }, (_, i) => [
    read(`kernels/${i}`),
    read(`biases/${i}`),
  ]);

  return (x) => {
    for (const [i, [kernel, bias]] of layers.entries()) {
      const activation = i < layers.length - 1 ? "relu" : "linear";

      if (kernel.rank === 4) {
        x = tf.fused.conv2d({ x, filter: kernel, strides: 1, pad: "same", bias, activation });
        x = tf.maxPool(x, 2, 2, "valid");
      } else {
        x = tf.fused.matMul({
          a: tf.reshape(x, [-1, kernel.shape[0]]),
          b: kernel,
          bias,
          activation,
        });
      }
    }
    return tf.softmax(x);
  };
}

/** The calls take turns, and each gives the milliseconds of one call in its best round. */
function race(calls) {
  const best = calls.map(() => Infinity);

  for (let round = 0; round < ROUNDS; round++) {
    for (const [i, call] of calls.entries()) {
      const start = performance.now();
      let count = 0;

      for (; performance.now() - start < ROUND_MILLISECONDS; count++) call();
      best[i] = Math.min(best[i], (performance.now() - start) / count);
    }
  }
  return best;
}

export async function compare({ Model, Tensor, tidy }, tf, folder) {
  const rows = [];

  await tf.setBackend("wasm");
  if (tf.getBackend() !== "wasm" || !(await tf.env().getAsync("WASM_HAS_SIMD_SUPPORT")))
    throw new Error("TensorFlow.js is not running WebAssembly with SIMD");

  for (const name of ["dense", "convolutional"]) {
    const model = await Model.load(`${folder}/${name}`);
    const peer = peerOf(tf, model);

    for (const batch of BATCHES) {
      const shape = model.signatures.serving_default.inputs.x.shape.with(0, batch);
      const data = new Float32Array(shape.reduce((a, b) => a * b)).map((_, i) => Math.sin(i));

      const ours = () =>
        tidy(() => model.call("serving_default", { x: Tensor.from(data, { shape }) }).y.data());
      const theirs = () => tf.tidy(() => peer(tf.tensor(data, shape)).dataSync());

      const expected = theirs();
      if (!ours().every((item, i) => Math.abs(item - expected[i]) < 1e-4))
        throw new Error(`the two disagree on the ${name} model`);
      rows.push([name, batch, ...race([ours, theirs])]);
    }
  }
  return rows;
}
