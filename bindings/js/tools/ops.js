// The types of the raw ops, from the library's registry.
const TYPES = {
  int: "number | bigint",
  float: "number",
  bool: "boolean",
  type: "DType",
  string: "string | Uint8Array",
  shape: "readonly (number | null)[] | null",
  tensor: "TensorLike",
};

function parametersOf(op, hasDefault) {
  const inferred = op.inputs.flatMap((input) => [input.typeAttr, input.lengthAttr]);
  const takesVariable = op.inputs.some((input) => input.dtype === "resource");

  const inputs = op.inputs.map(
    ({ name, lengthAttr }) => `${name}: ${lengthAttr ? "readonly TensorLike[]" : "TensorLike"}`,
  );
  const attrs = op.attrs.map((attr) => {
    const isOptional =
      inferred.includes(attr) ||
      hasDefault(attr) ||
      (takesVariable && ["dtype", "T"].includes(attr.name));
    const type = attr.isList ? `readonly (${TYPES[attr.kind]})[]` : TYPES[attr.kind];
    return `${attr.name}${isOptional ? "?" : ""}: ${type}`;
  });
  return [...inputs, ...attrs];
}

function resultOf({ outputs }) {
  const types = outputs.map((output) => (output.lengthAttr ? "Tensor[]" : "Tensor"));

  if (types.length <= 1) return types[0] ?? "void";
  return `{ ${outputs.map(({ name }, i) => `${name}: ${types[i]}`).join("; ")} }`;
}

export async function declareOps() {
  await import("../lib/node.js");
  const { c, Scratch } = await import("../lib/library.js");
  const { listOps, readOp, summaryOf } = await import("../lib/registry.js");

  const methods = listOps().flatMap(([name, pointer]) => {
    const op = readOp(pointer);
    if (op.attrs.some((attr) => attr.kind === "function")) return [];

    const parameters = Scratch.during((scratch) => {
      const call = scratch.own(c._ro_call_new(op.cName));
      return parametersOf(op, (attr) => c._ro_call_attr_length(call, attr.cName) >= 0);
    });
    const mark = parameters.every((parameter) => parameter.includes("?")) ? "?" : "";

    return [
      `  /** ${summaryOf(pointer).replaceAll("*/", "* /")} */\n`,
      `  ${name}(args${mark}: { ${parameters.join("; ")} }): ${resultOf(op)};\n`,
    ];
  });

  return `import type { DType } from "../dtypes.js";
import type { Tensor, TensorLike } from "../tensor.js";

export interface RawOps {
${methods.join("")}}
`;
}
