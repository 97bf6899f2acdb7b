/// <reference lib="esnext.disposable" preserve="true" />
import { c, made, type Pointer, RawOpsError } from "./library.js";

const collector = new FinalizationRegistry<Pointer>((pointer) => c._ro_release(pointer));

/** An owner of something in WebAssembly's memory. `dispose` frees that, or else the collector. */
export abstract class Handle {
  #pointer: Pointer;

  /** @internal It takes over what a C function returned. */
  constructor(pointer: Pointer) {
    this.#pointer = made(pointer);
    collector.register(this, pointer, this);
  }

  /** @internal */
  get pointer(): Pointer {
    if (this.#pointer === 0)
      throw new RawOpsError("FAILED_PRECONDITION", `the ${this.constructor.name} was disposed`);
    return this.#pointer;
  }

  /** Frees it now. Any later use throws, but it may be disposed again. */
  dispose(): void {
    collector.unregister(this);
    c._ro_release(this.#pointer);
    this.#pointer = 0;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
