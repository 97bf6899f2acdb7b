// Running raw ops.

import { itemsOf, setAttr } from "./attrs.js";
import { codeOf, type DType, firstOf, naturalDtype } from "./dtypes.js";
import type { RawOps } from "./generated/ops.js";
import {
  c,
  check,
  concerning,
  context,
  counted,
  expectKeys,
  int32sAt,
  int64sAt,
  invalid,
  type Pointer,
  Scratch,
} from "./library.js";
import { type Arg, type Attr, listOps, type Op, readOp } from "./registry.js";
import { adopt, operand, Tensor, Variable } from "./tensor.js";

type Arguments = Record<string, unknown>;

/** Every op, under TensorFlow's name. Each takes one object with its inputs and attrs. */
export const rawOps = {} as RawOps;

export function defineOps(): void {
  for (const [name, pointer] of listOps()) {
    let op: Op;

    (rawOps as unknown as Arguments)[name] = (given: Arguments = {}) => {
      op ??= readOp(pointer);
      return Scratch.during((scratch) => run(scratch, op, given));
    };
  }
}

// ---- What the inputs decide ----

function allows(attr: Attr, dtype: DType): boolean {
  return attr.dtypes === 0 || (attr.dtypes & (1 << codeOf(dtype))) !== 0;
}

/** A value that has a type of its own decides. Numbers are float32, unless the op takes only others. */
function plainDtype(attr: Attr, values: unknown[]): DType {
  const typed = values.find((value) => !isNumbers(value));
  if (typed !== undefined) return naturalDtype(typed);
  if (attr.name === "SrcT") return "float64"; // A cast should round only once.

  const choices: DType[] = ["float32", "int32", "int64", "float64"];
  return choices.find((dtype) => allows(attr, dtype)) ?? "float32";
}

function isNumbers(value: unknown): boolean {
  const first = firstOf(value);
  return first === undefined || typeof first === "number";
}

function valuesOf(input: Arg, args: Arguments): unknown[] {
  const value = args[input.name];
  if (value === undefined) throw invalid("it is missing");
  return input.lengthAttr ? itemsOf(value) : [value];
}

/** Tensors decide a type attr, or else the variable that the op works on, or else plain values. */
function inferAttrs(op: Op, args: Arguments, values: unknown[][]): void {
  const hasDtype = (value: unknown) => value instanceof Tensor || value instanceof Variable;
  let variable: Variable | undefined;

  for (const [i, { name, dtype, typeAttr, lengthAttr }] of op.inputs.entries()) {
    const items = values[i];

    if (dtype === "resource" && items[0] instanceof Variable) variable ??= items[0];
    if (typeAttr?.isList)
      args[typeAttr.name] ??= items.map((v) => (hasDtype(v) ? v.dtype : naturalDtype(v)));
    else if (typeAttr) args[typeAttr.name] ??= items.find(hasDtype)?.dtype;

    if (!lengthAttr) continue;
    args[lengthAttr.name] ??= items.length;

    const length = lengthAttr.isList
      ? itemsOf(args[lengthAttr.name]).length
      : args[lengthAttr.name];
    if (Number(length) !== items.length)
      throw invalid(`'${name}' must have ${length} items, but it has ${items.length}`);
  }

  for (const { name, kind, isList } of op.attrs) {
    if (kind === "type" && !isList && (name === "dtype" || name === "T"))
      args[name] ??= variable?.dtype;
  }
  for (const { typeAttr } of op.inputs) {
    const sharing = () => values.filter((_, i) => op.inputs[i].typeAttr === typeAttr).flat();
    if (typeAttr) args[typeAttr.name] ??= plainDtype(typeAttr, sharing());
  }
}

// ---- Running ----

/** Sets the call's attrs, and gives its inputs. */
function prepare(scratch: Scratch, op: Op, call: Pointer, given: Arguments): Pointer[] {
  expectKeys(
    given,
    [...op.inputs, ...op.attrs].map((part) => part.name),
    "argument",
  );

  const args = { ...given };
  const values = op.inputs.map((input) =>
    concerning(`'${input.name}'`, () => valuesOf(input, args)),
  );
  inferAttrs(op, args, values);

  for (const attr of op.attrs) {
    const value = args[attr.name];
    if (value !== undefined)
      concerning(`'${attr.name}'`, () => setAttr(scratch, call, attr, value));
  }

  return op.inputs.flatMap(({ name, dtype, typeAttr }, i) => {
    const wanted = (typeAttr ? args[typeAttr.name] : dtype) as DType | DType[];

    return concerning(`'${name}'`, () =>
      values[i].map((value, k) =>
        operand(scratch, value, Array.isArray(wanted) ? wanted[k] : wanted),
      ),
    );
  });
}

function lengthOf(scratch: Scratch, call: Pointer, attr: Attr): number {
  if (attr.isList) return c._ro_call_attr_length(call, attr.cName);

  const value = scratch.room(8);
  check(c._ro_call_get_int(call, attr.cName, 0, value));
  return int64sAt(value, 1)[0];
}

/** Gives nothing, the one output, or an object with each by its name. */
function run(scratch: Scratch, op: Op, given: Arguments): unknown {
  const call = scratch.own(c._ro_call_new(op.cName));
  const operands = concerning(op.name, () => prepare(scratch, op, call, given));
  const inputs = scratch.pointers(operands);
  const count = counted(c._ro_call_num_outputs(call, inputs, operands.length));
  const outputs = scratch.room(4 * count);

  check(c._ro_execute(context, call, inputs, operands.length, outputs, count));

  const tensors = int32sAt(outputs, count).map(adopt);
  const results = op.outputs.map(({ lengthAttr }) =>
    lengthAttr ? tensors.splice(0, lengthOf(scratch, call, lengthAttr)) : tensors.shift(),
  );
  if (results.length <= 1) return results[0];
  return Object.fromEntries(op.outputs.map(({ name }, i) => [name, results[i]]));
}
