import { Model, tidy } from "rawops";

const model = await Model.load("../../../tests/files/objects_model");
const button = document.querySelector("#train");

function showPrediction() {
  const [y] = tidy(() => model.call("serving_default", { x: [4] }).y.toArray());
  document.querySelector("#prediction").value = y.toFixed(2);
}

button.addEventListener("click", () => {
  for (let step = 0; step < 200; step++)
    model.call("train", { x: [0, 1, 2], y: [0, 3, 6] }).loss.dispose();
  showPrediction();
});

showPrediction();
button.disabled = false;
