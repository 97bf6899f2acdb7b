// What a user of the types may write, and what they must refuse. It is only compiled.
import { Model, RawOpsError, rawOps, Tensor, tidy, Variable, valueAndGradients } from "rawops";

export async function use(): Promise<number[]> {
  using model = await Model.load("folder", { tags: "serve", fetch });
  const v = new Variable([[1, 2]], { dtype: "float64" });
  const { y, idx }: Record<string, Tensor> = rawOps.Unique({ x: Int32Array.of(1) });
  const parts: Tensor[] = rawOps.Split({ split_dim: 0, value: v, num_split: 1 });

  rawOps.NoOp();
  rawOps.ResourceGather({ resource: v, indices: [0] });
  valueAndGradients(() => model.call("f", { y, idx }).z, [v, ...parts]);

  // @ts-expect-error: an input is missing.
  rawOps.MatMul({ a: v });
  // @ts-expect-error: an attr without a default is missing.
  rawOps.Cast({ x: v });
  // @ts-expect-error: an attr has another kind.
  rawOps.MatMul({ a: v, b: v, transpose_a: 1 });
  // @ts-expect-error: there is no such dtype.
  Tensor.from(1, { dtype: "float" });
  // @ts-expect-error: pointers are private.
  y.pointer;

  return tidy(() => v.read().shape);
}

export function isMissing(error: unknown): boolean {
  return error instanceof RawOpsError && error.code === "NOT_FOUND";
}
