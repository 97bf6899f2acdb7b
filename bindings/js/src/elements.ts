// Copying JavaScript's arrays into the library's tensors, and back.
import {
  arrayFor,
  codeOf,
  type DType,
  isHalf,
  isTypedArray,
  MAX_RANK,
  naturalDtype,
  store,
  type TypedArray,
} from "./dtypes.js";
import {
  c,
  check,
  context,
  int64sAt,
  invalid,
  listOf,
  made,
  type Pointer,
  type Scratch,
  shown,
  utf8,
} from "./library.js";

/** In a tensor of strings, a Uint8Array is one element. */
function isRow(value: unknown, dtype: DType): value is ArrayLike<unknown> {
  return Array.isArray(value) || (isTypedArray(value) && dtype !== "string");
}

function shapeOf(value: unknown, dtype: DType): number[] {
  const shape = [];

  for (let part = value; isRow(part, dtype); part = part[0]) {
    if (shape.push(part.length) > MAX_RANK) throw invalid(`arrays nest at most ${MAX_RANK} deep`);
  }
  return shape;
}

/** The innermost arrays, in order. */
function rowsOf(value: unknown, shape: readonly number[], dtype: DType): ArrayLike<unknown>[] {
  let rows: unknown[] = shape.length ? [value] : [[value]];

  for (const [axis, length] of shape.entries()) {
    if (axis > 0) rows = rows.flatMap((row) => Array.from(row as ArrayLike<unknown>));
    if (!rows.every((row) => isRow(row, dtype) && row.length === length))
      throw invalid(`the arrays are ragged: not all at depth ${axis} have the length ${length}`);
  }
  return rows as ArrayLike<unknown>[];
}

function sizeOf(shape: readonly number[]): number {
  return shape.reduce((size, dim) => size * dim, 1);
}

function viewOf(tensor: Pointer, dtype: DType): TypedArray {
  const Kind = arrayFor(dtype);
  const start = made(c._ro_tensor_data(tensor));
  return new Kind(c.HEAPU8.buffer, start, Number(c._ro_tensor_size(tensor)));
}

function cast(scratch: Scratch, tensor: Pointer, dtype: DType): Pointer {
  const call = scratch.own(c._ro_call_new(scratch.text("Cast")));

  check(c._ro_call_set_int(call, scratch.text("DstT"), BigInt(codeOf(dtype))));
  return scratch.own(c._ro_operate(context, call, tensor, 0));
}

// ---- In ----

export function bytesOf(item: unknown): Uint8Array {
  if (typeof item === "string") return utf8(item);
  if (isTypedArray(item) && naturalDtype(item) === "uint8") return item as Uint8Array;
  throw invalid(`string cannot hold ${shown(item)}`);
}

function newStrings(scratch: Scratch, rows: ArrayLike<unknown>[], shape: readonly number[]) {
  const items = rows.flatMap((row) => Array.from(row, bytesOf));
  const lengths = items.map((item) => item.length);
  const total = BigInt(lengths.reduce((sum, length) => sum + length, 0));
  const [dims, sizes] = [scratch.int64s(shape), scratch.int64s(lengths)];

  return scratch.own(
    c._ro_tensor_from_strings(dims, shape.length, sizes, scratch.bytes(items), total),
  );
}

function newNumbers(
  scratch: Scratch,
  rows: ArrayLike<unknown>[],
  shape: readonly number[],
  dtype: DType,
): Pointer {
  const tensor = scratch.own(c._ro_tensor_new(codeOf(dtype), scratch.int64s(shape), shape.length));
  const view = viewOf(tensor, dtype);
  let at = 0;

  for (const row of rows) {
    if (isTypedArray(row) && naturalDtype(row) === dtype) view.set(row as never, at);
    else for (let i = 0; i < row.length; i++) store(view, at + i, row[i], dtype);
    at += row.length;
  }
  return tensor;
}

/** A tensor that `scratch` owns. With a `shape`, the value only needs as many elements. */
export function newTensor(
  scratch: Scratch,
  value: unknown,
  dtype = naturalDtype(value),
  shape?: readonly number[],
): Pointer {
  const own = shapeOf(value, dtype);
  const rows = rowsOf(value, own, dtype);

  if (shape === undefined) shape = own;
  else if (!Array.isArray(shape) || !shape.every((dim) => Number.isSafeInteger(dim) && dim >= 0))
    throw invalid("a shape must be an array of whole numbers, 0 or more");
  else if (sizeOf(shape) !== sizeOf(own))
    throw invalid(`the shape [${shape}] has ${sizeOf(shape)} elements, but ${sizeOf(own)} came`);

  if (dtype === "string") return newStrings(scratch, rows, shape);
  if (isHalf(dtype)) return cast(scratch, newNumbers(scratch, rows, shape, "float32"), dtype);
  return newNumbers(scratch, rows, shape, dtype);
}

// ---- Out ----

export function numbersIn(scratch: Scratch, tensor: Pointer, dtype: DType): TypedArray {
  if (isHalf(dtype)) return viewOf(cast(scratch, tensor, "float32"), "float32").slice();
  return viewOf(tensor, dtype).slice();
}

export function stringsIn(scratch: Scratch, tensor: Pointer): Uint8Array[] {
  const length = scratch.room(8);

  return listOf(Number(c._ro_tensor_size(tensor)), (i) => {
    const start = made(c._ro_tensor_string(tensor, BigInt(i), length));
    return c.HEAPU8.slice(start, start + int64sAt(length, 1)[0]);
  });
}

const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export function textsIn(scratch: Scratch, tensor: Pointer): string[] {
  return stringsIn(scratch, tensor).map((bytes, index) => {
    try {
      return strictDecoder.decode(bytes);
    } catch {
      throw invalid(`string ${index} is not UTF-8, so only bytes() can give it`);
    }
  });
}

/** Arrays of the given shape, from elements in row-major order. */
export function nested(items: ArrayLike<unknown>, shape: readonly number[]): unknown {
  let next = 0;
  const part = (axis: number): unknown =>
    axis === shape.length ? items[next++] : listOf(shape[axis], () => part(axis + 1));

  return part(0);
}
