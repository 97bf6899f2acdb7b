// The public names. node.ts and web.ts start the library, and then export these.
export type { DType, Scalar, TypedArray } from "./dtypes.js";
export type { Files } from "./files.js";
export { valueAndGradients } from "./gradients.js";
export { type ErrorCode, memoryInUse, RawOpsError } from "./library.js";
export { type LoadOptions, Model, type Signature, type TensorSpec } from "./model.js";
export { rawOps } from "./ops.js";
export { type Elements, type Nested, Tensor, type TensorLike, tidy, Variable } from "./tensor.js";
