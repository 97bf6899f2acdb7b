"""A Keras model is exported, trained on from Ruby, and read back."""

import json

import keras
import numpy as np
from numpy.testing import assert_allclose

import highlevel as hl

STEPS, RATE = 3, 0.1

TRAIN = f"""
require 'json'
require 'rawops'

x, y = JSON.load_file('samples.json')
model = Rawops::Model.load('exported')
weights = model.trainable_variables

{STEPS}.times do
  tape = Rawops::Tape.new
  loss = tape.record {{ ((model.call(x:)['output_0'] - y)**2).mean }}
  weights.zip(tape.gradient(loss, weights)) {{ |weight, slope| weight.assign_sub({RATE} * slope) }}
end
model.save('trained')
"""


def test_ruby_takes_the_steps_that_keras_would(tmp_path, run_ruby):
    keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)
    x, y = random.integers(0, 6, (8, 3), np.int32), random.standard_normal((8, 1), np.float32)
    (tmp_path / "samples.json").write_text(json.dumps([x.tolist(), y.tolist()]))

    layers = keras.layers
    frozen = layers.Dense(4, "tanh", trainable=False)
    start = [keras.Input([3], dtype="int32"), layers.Embedding(6, 4)]
    model = keras.Sequential([*start, layers.LSTM(4), frozen, layers.Dense(1)])
    model.export(tmp_path / "exported", input_signature=[hl.TensorSpec([None, 3], "int32", "x")])
    before = model(x)

    run_ruby(TRAIN)
    model.compile(keras.optimizers.SGD(RATE), "mse")
    for _ in range(STEPS):
        model.train_on_batch(x, y)

    trained = hl.saved_model.load(tmp_path / "trained")
    assert not np.allclose(model(x), before, atol=1e-3)
    assert_allclose(trained.serve(x), model(x), atol=1e-5)
    for found, wanted in zip(trained.trainable_variables, model.trainable_weights, strict=True):
        assert_allclose(found.numpy(), wanted.numpy(), atol=1e-5)
