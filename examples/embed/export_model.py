"""Saves a network with its Adam step, for c/train_model.c: `python export_model.py FOLDER`."""

import sys

import highlevel as hl

ROWS = hl.TensorSpec([None, 1], hl.float32)


class Curve(hl.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hidden = hl.Variable(hl.random.stateless_normal([1, 16], [1, 2]), name="hidden")
        self.bias = hl.Variable(hl.linspace(-1.0, 1.0, 16), name="bias")
        self.output = hl.Variable(hl.zeros([16, 1]), name="output")
        self.optimizer = hl.optimizers.Adam(0.02)

    @hl.function(input_signature=[ROWS])
    def predict(self, x: hl.Tensor) -> dict[str, hl.Tensor]:
        return {"y": hl.tanh(x @ self.hidden + self.bias) @ self.output}

    @hl.function(input_signature=[ROWS, ROWS])
    def train(self, x: hl.Tensor, y: hl.Tensor) -> dict[str, hl.Tensor]:
        weights = [self.hidden, self.bias, self.output]
        with hl.GradientTape() as tape:
            loss = hl.reduce_mean(hl.square(self.predict(x)["y"] - y))
        self.optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
        return {"loss": loss}


model = Curve()
hl.saved_model.save(model, sys.argv[1], {"serving_default": model.predict, "train": model.train})
