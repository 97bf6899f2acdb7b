"""Saves the models that run.js times: `python export_models.py FOLDER`."""

import sys

import highlevel as hl


class Network(hl.Module):
    """Convolutions, each with ReLU and pooling, and then dense layers. The shapes tell which."""

    def __init__(self, example: list[int], kernels: list[list[int]]) -> None:
        super().__init__()
        draw = hl.random.stateless_normal
        self.kernels = [hl.Variable(0.05 * draw(shape, [i, 0])) for i, shape in enumerate(kernels)]
        self.biases = [hl.Variable(0.05 * draw(s[-1:], [i, 1])) for i, s in enumerate(kernels)]
        self.predict = hl.function(self.forward, input_signature=[hl.TensorSpec([None, *example])])

    def forward(self, x: hl.Tensor) -> dict[str, hl.Tensor]:
        for kernel, bias in zip(self.kernels, self.biases, strict=True):
            if len(kernel.shape) == 4:
                x = hl.nn.relu(hl.nn.bias_add(hl.nn.conv2d(x, kernel, 1, "SAME"), bias))
                x = hl.nn.max_pool2d(x, 2, 2, "VALID")
            else:
                x = hl.nn.bias_add(hl.reshape(x, [-1, kernel.shape[0]]) @ kernel, bias)
                x = hl.nn.softmax(x) if kernel is self.kernels[-1] else hl.nn.relu(x)
        return {"y": x}


MODELS = {
    "dense": Network([784], [[784, 512], [512, 256], [256, 10]]),
    "convolutional": Network(
        [32, 32, 3], [[3, 3, 3, 32], [3, 3, 32, 64], [3, 3, 64, 128], [2048, 128], [128, 10]]
    ),
}

for name, model in MODELS.items():
    hl.saved_model.save(model, f"{sys.argv[1]}/{name}", model.predict)
