import { Model } from "../lib/web.js";

const model = await Model.load("../../../tests/files/objects_model");
postMessage(model.call("serving_default", { x: [4] }).y.toArray());
