// Setting the attrs of a call.
import { codeOf, type DType } from "./dtypes.js";
import { bytesOf } from "./elements.js";
import { c, check, invalid, type Pointer, RawOpsError, type Scratch, shown } from "./library.js";
import type { Attr } from "./registry.js";
import { operand } from "./tensor.js";

const UNKNOWN = -1;

function isInt64(value: unknown): value is number | bigint {
  return typeof value === "bigint"
    ? BigInt.asIntN(64, value) === value
    : Number.isSafeInteger(value);
}

function isShape(value: unknown): value is (number | null)[] {
  return Array.isArray(value) && value.every((dim) => dim === null || Number.isSafeInteger(dim));
}

function setItem(scratch: Scratch, call: Pointer, { cName, kind }: Attr, item: unknown): number {
  switch (kind) {
    case "int":
      if (!isInt64(item)) break;
      return c._ro_call_set_int(call, cName, BigInt(item));
    case "float":
      if (typeof item !== "number") break;
      return c._ro_call_set_float(call, cName, item);
    case "bool":
      if (typeof item !== "boolean") break;
      return c._ro_call_set_int(call, cName, BigInt(item));
    case "type":
      return c._ro_call_set_int(call, cName, BigInt(codeOf(item as DType)));
    case "string": {
      const bytes = bytesOf(item);
      return c._ro_call_set_string(call, cName, scratch.bytes([bytes]), BigInt(bytes.length));
    }
    case "shape": {
      if (item === null) return c._ro_call_set_shape(call, cName, 0, UNKNOWN);
      if (!isShape(item)) break;

      const dims = scratch.int64s(Array.from(item, (dim) => dim ?? UNKNOWN));
      return c._ro_call_set_shape(call, cName, dims, item.length);
    }
    case "tensor":
      return c._ro_call_set_tensor(call, cName, operand(scratch, item));
    case "function":
      throw new RawOpsError("UNIMPLEMENTED", "JavaScript cannot build the function that it takes");
  }
  throw invalid(`expected a value of kind ${kind}, but got ${shown(item)}`);
}

export function setAttr(scratch: Scratch, call: Pointer, attr: Attr, value: unknown): void {
  if (attr.isList) check(c._ro_call_set_list(call, attr.cName));
  for (const item of attr.isList ? itemsOf(value) : [value])
    check(setItem(scratch, call, attr, item));
}

export function itemsOf(list: unknown): unknown[] {
  if (!Array.isArray(list)) throw invalid(`expected an array, but got ${shown(list)}`);
  return Array.from(list);
}
