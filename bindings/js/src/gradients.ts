import { c, check, context, int32sAt, invalid, Scratch, shown } from "./library.js";
import { adopt, Tensor, Variable } from "./tensor.js";

/**
 * Runs `compute`, and gives its result with the gradient of that result's sum for each source.
 * A gradient is null if the result does not depend on the source.
 */
export function valueAndGradients(
  compute: () => Tensor,
  sources: readonly (Tensor | Variable)[],
): { value: Tensor; gradients: (Tensor | null)[] } {
  if (
    !Array.isArray(sources) ||
    !sources.every((s) => s instanceof Tensor || s instanceof Variable)
  )
    throw invalid("the sources must be an array of tensors and variables");

  return Scratch.during((scratch) => {
    const watched = sources.map((source) => scratch.own(c._ro_retain(source.pointer)));
    const tape = scratch.own(c._ro_tape_new(0));
    let value: Tensor;

    for (const source of watched) check(c._ro_tape_watch(tape, source));
    check(c._ro_tape_begin(tape));
    try {
      value = compute();
    } finally {
      c._ro_tape_end(tape);
    }
    if (!(value instanceof Tensor))
      throw invalid(`the function must return a tensor, but it returned ${shown(value)}`);

    const count = watched.length;
    const [target, inputs] = [scratch.pointers([value.pointer]), scratch.pointers(watched)];
    const found = scratch.room(4 * count);

    check(c._ro_tape_gradient(tape, context, target, 0, 1, inputs, count, found, 0));
    return { value, gradients: int32sAt(found, count).map((one) => (one ? adopt(one) : null)) };
  });
}
