// The signatures of the library's ops.
import { type DType, dtypeOf } from "./dtypes.js";
import { c, listOf, made, type Pointer, textAt } from "./library.js";

export const [INPUTS, OUTPUTS, ATTRS] = [0, 1, 2];

const KINDS = ["int", "float", "bool", "type", "string", "shape", "tensor", "function"] as const;

export interface Attr {
  name: string;
  /** The same, in the library's memory. */
  cName: Pointer;
  kind: (typeof KINDS)[number];
  isList: boolean;
  /** As bits, or 0 if it allows any. */
  dtypes: number;
}

/** An input or an output. */
export interface Arg {
  name: string;
  dtype?: DType;
  typeAttr?: Attr;
  /** For a list, the attr that is its length, or else the list of its dtypes. */
  lengthAttr?: Attr;
}

export interface Op {
  name: string;
  cName: Pointer;
  inputs: Arg[];
  outputs: Arg[];
  attrs: Attr[];
}

export function readOp(op: Pointer): Op {
  const attrs = listOf(c._ro_op_part_count(op, ATTRS), (i) => ({
    name: textAt(c._ro_op_part_name(op, ATTRS, i)),
    cName: c._ro_op_part_name(op, ATTRS, i),
    kind: KINDS[c._ro_op_attr_kind(op, i)],
    isList: c._ro_op_attr_is_list(op, i) === 1,
    dtypes: c._ro_op_attr_dtypes(op, i),
  }));

  const readArgs = (part: number) =>
    listOf(c._ro_op_part_count(op, part), (i): Arg => {
      const typeAttr: Attr | undefined = attrs[c._ro_op_arg_type_attr(op, part, i)];

      return {
        name: textAt(c._ro_op_part_name(op, part, i)),
        dtype: dtypeOf(c._ro_op_arg_dtype(op, part, i)),
        typeAttr,
        lengthAttr: typeAttr?.isList ? typeAttr : attrs[c._ro_op_arg_count_attr(op, part, i)],
      };
    });

  const cName = c._ro_op_name(op);
  return {
    name: textAt(cName),
    cName,
    inputs: readArgs(INPUTS),
    outputs: readArgs(OUTPUTS),
    attrs,
  };
}

/** Every op, by its name. */
export function listOps(): [string, Pointer][] {
  return listOf(c._ro_op_count(), (i) => {
    const op = made(c._ro_op_at(i));
    return [textAt(c._ro_op_name(op)), op];
  });
}

export function summaryOf(op: Pointer): string {
  return textAt(c._ro_op_summary(op));
}
