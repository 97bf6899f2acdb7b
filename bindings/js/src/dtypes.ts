// Element types, and how JavaScript's values become elements.
import { invalid, shown } from "./library.js";

const CODES = {
  float32: 1,
  float64: 2,
  int32: 3,
  uint8: 4,
  int16: 5,
  int8: 6,
  string: 7,
  int64: 9,
  bool: 10,
  bfloat16: 14,
  uint16: 17,
  float16: 19,
  resource: 20,
  variant: 21,
  uint32: 22,
  uint64: 23,
};

const ARRAYS = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  bool: Uint8Array,
};

export type DType = keyof typeof CODES;
export type Scalar = number | bigint | boolean | string;
export type TypedArray =
  | Float32Array
  | Float64Array
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint8ClampedArray
  | Uint16Array
  | Uint32Array
  | BigUint64Array;

const NAMES = new Map(Object.entries(CODES).map(([name, code]) => [code, name as DType]));
const BY_ARRAY = new Map<string, DType>([
  ...Object.entries(ARRAYS).map(([name, kind]) => [kind.name, name] as [string, DType]),
  ["Uint8Array", "uint8"],
  ["Uint8ClampedArray", "uint8"],
]);
const BY_TYPE: Record<string, DType> = { bigint: "int64", boolean: "bool", string: "string" };

export function codeOf(dtype: DType): number {
  if (!Object.hasOwn(CODES, dtype))
    throw invalid(`${shown(dtype)} is no dtype. There are: ${Object.keys(CODES).join(", ")}`);
  return CODES[dtype];
}

export function dtypeOf(code: number): DType | undefined {
  return NAMES.get(code);
}

/** JavaScript has no array for these, so they cross as float32. */
export function isHalf(dtype: DType): boolean {
  return dtype === "float16" || dtype === "bfloat16";
}

export function arrayFor(dtype: DType) {
  if (!Object.hasOwn(ARRAYS, dtype)) throw invalid(`no typed array holds elements of ${dtype}`);

  return ARRAYS[dtype as keyof typeof ARRAYS] as new (
    buffer: ArrayBufferLike,
    start: number,
    length: number,
  ) => TypedArray;
}

export function isTypedArray(value: unknown): value is TypedArray {
  return ArrayBuffer.isView(value) && "length" in value;
}

export const MAX_RANK = 32;

/** What comes first in arrays that nest: an element, a typed array, or nothing. */
export function firstOf(value: unknown): unknown {
  let first = value;
  for (let depth = 0; Array.isArray(first) && depth < MAX_RANK; depth++) first = first[0];
  return first;
}

/** The dtype that a value gets unless something asks for another. Its first element decides. */
export function naturalDtype(value: unknown): DType {
  const first = firstOf(value);
  const own = isTypedArray(first) ? BY_ARRAY.get(first[Symbol.toStringTag]) : BY_TYPE[typeof first];
  return own ?? "float32";
}

/** Floats are rounded, but an integer must fit. */
export function store(array: TypedArray, index: number, item: unknown, dtype: DType): void {
  const slots = array as { [index: number]: unknown };

  if (dtype === "bool" && typeof item === "boolean") {
    slots[index] = Number(item);
    return;
  }
  if (typeof item === "number" || typeof item === "bigint") {
    if (dtype === "float32" || dtype === "float64") {
      slots[index] = Number(item);
      return;
    }

    const isWide = typeof slots[index] === "bigint";
    if (typeof item === "bigint" || Number.isSafeInteger(item)) {
      const integer = isWide ? BigInt(item) : Number(item);
      slots[index] = integer;
      if (slots[index] === integer && (dtype !== "bool" || integer <= 1)) return;
    }
  }
  throw invalid(`${dtype} cannot hold ${shown(item)}`);
}
