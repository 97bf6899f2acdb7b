// The C library: its functions, its failures, and the memory that arguments cross in.
import type { Functions } from "../generated/functions.js";

/** An address in WebAssembly's memory. */
export type Pointer = number;

/** Emscripten's files: the machine's in Node, and in a page some that live in memory. */
export interface FileSystem {
  mkdir(path: string): void;
  readdir(path: string): string[];
  readFile(path: string): Uint8Array;
  writeFile(path: string, data: Uint8Array): void;
  rmdir(path: string): void;
  unlink(path: string): void;
  lstat(path: string): { mode: number };
  isDir(mode: number): boolean;
}

/** A view of the memory is good only until the next allocation, which may replace it. */
export interface Library extends Functions {
  FS: FileSystem;
  HEAPU8: Uint8Array;
  HEAP32: Int32Array;
  HEAP64: BigInt64Array;
  _malloc(bytes: number): Pointer;
  _free(block: Pointer): void;
  _mallinfo(result: Pointer): void;
}

export let c: Library;
export let context: Pointer;

export function useLibrary(library: Library): void {
  c = library;
  context = made(c._ro_context_new());
}

// ---- Failures ----

const CODES = [
  "OK",
  "CANCELLED",
  "UNKNOWN",
  "INVALID_ARGUMENT",
  "DEADLINE_EXCEEDED",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "PERMISSION_DENIED",
  "RESOURCE_EXHAUSTED",
  "FAILED_PRECONDITION",
  "ABORTED",
  "OUT_OF_RANGE",
  "UNIMPLEMENTED",
  "INTERNAL",
  "UNAVAILABLE",
  "DATA_LOSS",
  "UNAUTHENTICATED",
] as const;

/** The names of TensorFlow's status codes. */
export type ErrorCode = (typeof CODES)[number];

/** What this package throws. */
export class RawOpsError extends Error {
  override readonly name = "RawOpsError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

export function invalid(message: string): RawOpsError {
  return new RawOpsError("INVALID_ARGUMENT", message);
}

/** Runs some work, and says in its failure's message what it was about. */
export function concerning<T>(subject: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof RawOpsError)) throw error;
    throw new RawOpsError(error.code, `${subject}: ${error.message}`);
  }
}

/** A value as a message shows it. */
export function shown(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (Object(value) !== value) return String(value);
  return `an object of class ${(value as object).constructor?.name ?? "Object"}`;
}

function lastFailure(): RawOpsError {
  return new RawOpsError(CODES[c._ro_error_code()], textAt(c._ro_error_message()));
}

// These three take what a C function returned: a status, a pointer or a count.

export function check(status: number): void {
  if (status !== 0) throw lastFailure();
}

export function made(pointer: Pointer): Pointer {
  if (pointer === 0) throw lastFailure();
  return pointer;
}

export function counted(count: number): number {
  if (count < 0) throw lastFailure();
  return count;
}

/** Refuses what is no plain object, and any key but those listed. */
export function expectKeys(object: unknown, keys: readonly string[], what: string): void {
  if (typeof object !== "object" || object === null || Symbol.iterator in object)
    throw invalid(`expected an object with ${what}s, but got ${shown(object)}`);

  for (const key of Object.keys(object)) {
    if (!keys.includes(key))
      throw invalid(`there is no ${what} '${key}'. There are: ${keys.join(", ") || "none"}`);
  }
}

// ---- Reading memory ----

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export function utf8(text: string): Uint8Array {
  return encoder.encode(text);
}

export function textAt(text: Pointer): string {
  return decoder.decode(c.HEAPU8.subarray(made(text), c.HEAPU8.indexOf(0, text)));
}

export function listOf<T>(count: number, item: (index: number) => T): T[] {
  const items = [];
  for (let i = 0; i < count; i++) items.push(item(i));
  return items;
}

export function int32sAt(array: Pointer, count: number): number[] {
  return listOf(count, (i) => c.HEAP32[array / 4 + i]);
}

export function int64sAt(array: Pointer, count: number): number[] {
  return listOf(count, (i) => Number(c.HEAP64[array / 8 + i]));
}

// ---- Arguments ----

/** The memory and the handles that one call needs. */
export class Scratch {
  readonly #blocks: Pointer[] = [];
  readonly #handles: Pointer[] = [];

  static during<T>(work: (scratch: Scratch) => T): T {
    const scratch = new Scratch();
    try {
      return work(scratch);
    } finally {
      for (const block of scratch.#blocks) c._free(block);
      for (const handle of scratch.#handles) c._ro_release(handle);
    }
  }

  /** Takes over a handle that a C function returned. */
  own(handle: Pointer): Pointer {
    this.#handles.push(made(handle));
    return handle;
  }

  room(bytes: number): Pointer {
    const block = bytes < 2 ** 31 ? c._malloc(bytes || 1) : 0;
    if (block === 0)
      throw new RawOpsError(
        "RESOURCE_EXHAUSTED",
        `out of memory: could not allocate ${bytes} bytes`,
      );

    this.#blocks.push(block);
    return block;
  }

  /** The parts end to end, and then a NUL. */
  bytes(parts: readonly Uint8Array[]): Pointer {
    const block = this.room(parts.reduce((total, part) => total + part.length, 1));
    let end = block;

    for (const part of parts) {
      c.HEAPU8.set(part, end);
      end += part.length;
    }
    c.HEAPU8[end] = 0;
    return block;
  }

  text(text: string): Pointer {
    if (typeof text !== "string" || text.includes("\0"))
      throw invalid(`expected a string without NUL, but got ${shown(text)}`);
    return this.bytes([utf8(text)]);
  }

  pointers(items: readonly Pointer[]): Pointer {
    const array = this.room(4 * items.length);
    c.HEAP32.set(items, array / 4);
    return array;
  }

  int64s(items: readonly number[]): Pointer {
    const array = this.room(8 * items.length);
    for (let i = 0; i < items.length; i++) c.HEAP64[array / 8 + i] = BigInt(items[i]);
    return array;
  }
}

/** The bytes of WebAssembly's memory that are in use. */
export function memoryInUse(): number {
  const [FIELDS, USED] = [10, 7]; // Of `struct mallinfo`.

  return Scratch.during((scratch) => {
    const info = scratch.room(4 * FIELDS);
    c._mallinfo(info);
    return int32sAt(info, FIELDS)[USED];
  });
}
