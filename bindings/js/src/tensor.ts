import { codeOf, type DType, dtypeOf, firstOf, type Scalar, type TypedArray } from "./dtypes.js";
import { nested, newTensor, numbersIn, stringsIn, textsIn } from "./elements.js";
import { Handle } from "./handle.js";
import {
  c,
  check,
  context,
  expectKeys,
  int64sAt,
  invalid,
  type Pointer,
  Scratch,
} from "./library.js";

/** What `toArray` gives: one element, or arrays that nest as deep as the rank. */
export type Nested = Scalar | Nested[];

/** Values that are copied into a tensor. In a tensor of strings, a Uint8Array is one element. */
export type Elements = Scalar | TypedArray | readonly Elements[];

/** What stands wherever a tensor is wanted. A variable stands for its current value. */
export type TensorLike = Tensor | Variable | Elements;

const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const MOST_SHOWN = 20;

/** The tensors that the innermost `tidy` will dispose. */
let temporaries: Tensor[] | undefined;

/** An immutable array. */
export class Tensor extends Handle {
  /** @internal */
  constructor(pointer: Pointer, key: typeof INTERNAL) {
    if (key !== INTERNAL) throw invalid("make a tensor with Tensor.from");
    super(pointer);
    temporaries?.push(this);
  }

  /**
   * Copies values. Unless `dtype` says otherwise, numbers are float32, bigints are int64, and a
   * typed array keeps its type. A `shape` arranges the elements anew, in row-major order.
   */
  static from(value: Elements, options: { dtype?: DType; shape?: readonly number[] } = {}): Tensor {
    expectKeys(options, ["dtype", "shape"], "option");
    if (value instanceof Handle) throw invalid("this is a tensor or a variable already");

    return Scratch.during((scratch) =>
      adopt(c._ro_retain(newTensor(scratch, value, options.dtype, options.shape))),
    );
  }

  get dtype(): DType {
    return dtypeOf(c._ro_tensor_dtype(this.pointer)) as DType;
  }

  get shape(): number[] {
    return int64sAt(c._ro_tensor_dims(this.pointer), c._ro_tensor_rank(this.pointer));
  }

  /** The number of elements. */
  get size(): number {
    return Number(c._ro_tensor_size(this.pointer));
  }

  /** A copy of the elements, as nested arrays. Those of 64-bit integers are bigints. */
  toArray(): Nested {
    const items =
      this.dtype === "string"
        ? Scratch.during((scratch) => textsIn(scratch, this.pointer))
        : this.dtype === "bool"
          ? Array.from(this.data() as Uint8Array, Boolean)
          : this.data();

    return nested(items, this.shape) as Nested;
  }

  /** A flat copy of numbers or bools. Floats of 16 bits come as a Float32Array. */
  data(): TypedArray {
    return Scratch.during((scratch) => numbersIn(scratch, this.pointer, this.dtype));
  }

  /** A flat copy of strings, which need not be text. */
  bytes(): Uint8Array[] {
    return Scratch.during((scratch) => stringsIn(scratch, this.pointer));
  }

  override toString(): string {
    return `Tensor(${this.dtype}, [${this.shape.join(", ")}])`;
  }

  /** The only element, so that `loss < 0.1` means what it says. */
  override valueOf(): Scalar {
    if (this.size !== 1) throw invalid(`${this} is not one element: use toArray()`);
    return firstOf(this.toArray()) as Scalar;
  }

  toJSON(): Nested {
    return this.toArray();
  }

  /** @internal What Node's `console.log` shows. */
  [INSPECT](): string {
    const isShown = this.size <= MOST_SHOWN && !["resource", "variant"].includes(this.dtype);
    return isShown ? `${this} ${this.toArray()}` : `${this}`;
  }
}

/** A value that changes. An update that fails changes nothing. */
export class Variable extends Handle {
  /** `value` is converted as by `Tensor.from`. */
  constructor(value: TensorLike, options?: { dtype?: DType });
  /** @internal */
  constructor(pointer: Pointer, key: typeof INTERNAL);
  constructor(value: TensorLike, options: { dtype?: DType } | typeof INTERNAL = {}) {
    super(options === INTERNAL ? (value as Pointer) : newVariable(value, options));
  }

  get dtype(): DType {
    return dtypeOf(c._ro_variable_dtype(this.pointer)) as DType;
  }

  get shape(): number[] {
    return tidy(() => this.read().shape);
  }

  /** The current value, which later updates leave as it is. It costs no copy. */
  read(): Tensor {
    return adopt(c._ro_variable_read(this.pointer));
  }

  toArray(): Nested {
    return tidy(() => this.read().toArray());
  }

  override toString(): string {
    return `Variable(${this.dtype}, [${this.shape.join(", ")}])`;
  }

  override valueOf(): Scalar {
    return tidy(() => this.read().valueOf());
  }

  toJSON(): Nested {
    return this.toArray();
  }

  /** @internal */
  [INSPECT](): string {
    return `${this}`;
  }

  /** Each of these three takes a value of the variable's shape. */
  assign(value: TensorLike): this {
    return this.#update(value, (handle, tensor) =>
      c._ro_variable_assign(context, handle, tensor, 1),
    );
  }

  assignAdd(value: TensorLike): this {
    return this.#update(value, (handle, tensor) =>
      c._ro_variable_assign_add(context, handle, tensor),
    );
  }

  assignSub(value: TensorLike): this {
    return this.#update(value, (handle, tensor) =>
      c._ro_variable_assign_sub(context, handle, tensor),
    );
  }

  #update(value: TensorLike, update: (handle: Pointer, tensor: Pointer) => number): this {
    Scratch.during((scratch) => {
      const tensor = operand(scratch, value, this.dtype);
      check(update(this.pointer, tensor));
    });
    return this;
  }
}

function newVariable(value: TensorLike, options: { dtype?: DType }): Pointer {
  expectKeys(options, ["dtype"], "option");

  return Scratch.during((scratch) => {
    const initial = operand(scratch, value, options.dtype);
    const dtype = options.dtype ? codeOf(options.dtype) : c._ro_tensor_dtype(initial);
    const handle = scratch.own(c._ro_variable_new(context, dtype, 0));

    check(c._ro_variable_assign(context, handle, initial, 1));
    return c._ro_retain(handle);
  });
}

/** @internal It shows that a constructor's argument is a pointer, and no number of a user's. */
export const INTERNAL = Symbol();

/** @internal Takes over a tensor that a C function returned. */
export function adopt(pointer: Pointer): Tensor {
  return new Tensor(pointer, INTERNAL);
}

/** @internal A tensor that lasts as long as `scratch`. Only plain values are converted to `dtype`. */
export function operand(scratch: Scratch, value: unknown, dtype?: DType): Pointer {
  if (value instanceof Tensor) return scratch.own(c._ro_retain(value.pointer));
  if (!(value instanceof Variable)) return newTensor(scratch, value, dtype);

  const read = dtype === "resource" ? c._ro_retain : c._ro_variable_read;
  return scratch.own(read(value.pointer));
}

/** The objects in a value, however deep in arrays, maps and other objects. */
function objectsIn(value: unknown): Set<unknown> {
  const found = new Set([value]);

  for (const part of found) {
    if (typeof part !== "object" || part === null || ArrayBuffer.isView(part)) continue;

    const children =
      part instanceof Map || part instanceof Set ? part.values() : Object.values(part);
    for (const child of children) if (typeof child === "object") found.add(child);
  }
  return found;
}

/**
 * Runs synchronous work, and then disposes the tensors that it made, except those in its result.
 * The collector runs only between tasks, so a long loop needs this or `dispose`.
 */
export function tidy<T>(work: () => T): T {
  const outer = temporaries;
  const own: Tensor[] = [];
  let result: T | undefined;

  temporaries = own;
  try {
    result = work();
    if (result instanceof Promise) throw invalid("tidy cannot run an async function");
    return result;
  } finally {
    temporaries = outer;

    const kept = objectsIn(result);
    for (const tensor of own) {
      if (kept.has(tensor)) outer?.push(tensor);
      else tensor.dispose();
    }
  }
}
