import { type DType, dtypeOf, MAX_RANK } from "./dtypes.js";
import { textsIn } from "./elements.js";
import { download, type Fetch, type Files, publicPart, system, TemporaryFolder } from "./files.js";
import { Handle } from "./handle.js";
import {
  c,
  check,
  concerning,
  counted,
  expectKeys,
  int32sAt,
  int64sAt,
  invalid,
  listOf,
  made,
  type Pointer,
  RawOpsError,
  Scratch,
  shown,
  textAt,
} from "./library.js";
import { INPUTS, OUTPUTS } from "./registry.js";
import { adopt, INTERNAL, operand, type Tensor, type TensorLike, Variable } from "./tensor.js";

export interface TensorSpec {
  /** Undefined for one that the library lacks, such as complex64. */
  dtype: DType | undefined;
  /** Null stands for a dimension, or a rank, that is not known. */
  shape: (number | null)[] | null;
}

export interface Signature {
  inputs: Record<string, TensorSpec>;
  outputs: Record<string, TensorSpec>;
}

export interface LoadOptions {
  /** The tags of the MetaGraph, such as "serve,gpu". The default is the only one, or "serve". */
  tags?: string;
  /** Stands in for the global `fetch`, to add headers or a signal. */
  fetch?: Fetch;
}

/** An input or an output. The library's own copy of the key spares encoding it for each call. */
interface Port extends TensorSpec {
  cKey: Pointer;
}

interface Ports {
  cName: Pointer;
  inputs: Map<string, Port>;
  outputs: Map<string, Port>;
}

const MAIN_FILE = "saved_model.pb";

const folderCollector = new FinalizationRegistry<TemporaryFolder>((folder) => folder.remove());

/** A SavedModel, with its variables and tables. */
export class Model extends Handle {
  readonly #ports = new Map<string, Ports>();
  /** Where the assets are, if the model came as bytes. */
  readonly #folder?: TemporaryFolder;

  private constructor(pointer: Pointer, key: typeof INTERNAL, folder?: TemporaryFolder) {
    if (key !== INTERNAL) throw invalid("make a model with Model.load");
    super(pointer);
    this.#folder = folder;
    if (folder) folderCollector.register(this, folder);
  }

  /**
   * Loads from a folder's URL, from its files, or in Node from its path. In a page, a string is a
   * URL relative to the page.
   */
  static async load(source: string | URL | Files, options: LoadOptions = {}): Promise<Model> {
    expectKeys(options, ["tags", "fetch"], "option");

    const place =
      typeof source === "string" || source instanceof URL ? system.locate(source) : source;
    if (typeof place === "string") return new Model(loadFolder(place, options.tags), INTERNAL);
    if (typeof place !== "object" || place === null || Symbol.iterator in place)
      throw invalid(`expected a path, a URL or an object with files, but got ${shown(source)}`);

    const folder = new TemporaryFolder();
    try {
      if (place instanceof URL) await fetchInto(folder, place, options);
      else for (const [path, data] of Object.entries(place)) folder.write(path, data);

      const model = new Model(loadFolder(folder.path, options.tags), INTERNAL, folder);
      folder.keepOnly((path) => path !== MAIN_FILE && !path.startsWith("variables/"));
      return model;
    } catch (error) {
      folder.remove();
      if (!(error instanceof RawOpsError)) throw error;

      const name = place instanceof URL ? publicPart(place).replace(/\/$/, "") : "the files";
      const message = error.message.replaceAll(folder.path, () => name);
      throw new RawOpsError(error.code, message, { cause: error.cause });
    }
  }

  /** The inputs and outputs of each signature. */
  get signatures(): Record<string, Signature> {
    const specs = (ports: Map<string, Port>) =>
      Object.fromEntries(
        [...ports].map(([key, { dtype, shape }]) => [key, { dtype, shape: shape && [...shape] }]),
      );

    return Object.fromEntries(
      listOf(c._ro_model_num_signatures(this.pointer), (i) => {
        const name = textAt(c._ro_model_signature_name(this.pointer, i));
        const { inputs, outputs } = this.#portsOf(name);
        return [name, { inputs: specs(inputs), outputs: specs(outputs) }];
      }),
    );
  }

  /** Runs a signature, and gives each of its outputs. Plain values take the inputs' dtypes. */
  call(signature: string, inputs: Record<string, TensorLike> = {}): Record<string, Tensor> {
    if (typeof signature !== "string")
      throw invalid('a call starts with the name of a signature, such as "serving_default"');
    const ports = this.#portsOf(signature);

    return Scratch.during((scratch) => {
      const [keys, values]: Pointer[][] = [[], []];

      concerning(`the signature '${signature}'`, () => {
        expectKeys(inputs, [...ports.inputs.keys()], "input");

        for (const [key, value] of Object.entries(inputs)) {
          const { cKey, dtype } = ports.inputs.get(key) as Port;

          keys.push(cKey);
          values.push(concerning(`the input '${key}'`, () => operand(scratch, value, dtype)));
        }
      });

      const count = ports.outputs.size;
      const [names, tensors] = [scratch.pointers(keys), scratch.pointers(values)];
      const outputs = scratch.room(4 * count);
      check(
        c._ro_model_call(this.pointer, ports.cName, names, tensors, keys.length, 0, outputs, count),
      );

      const results = int32sAt(outputs, count).map(adopt);
      return Object.fromEntries([...ports.outputs.keys()].map((key, i) => [key, results[i]]));
    });
  }

  get variableNames(): string[] {
    const count = c._ro_model_num_variables(this.pointer);
    return listOf(count, (i) => textAt(c._ro_model_variable_name(this.pointer, i)));
  }

  /** The names of the variables that training should change. */
  get trainableNames(): string[] {
    return Scratch.during((scratch) =>
      textsIn(scratch, scratch.own(c._ro_model_trainable_names(this.pointer))),
    );
  }

  /** A variable, by a listed name or by the attributes that lead to it, as in "layers/0/kernel". */
  variable(name: string): Variable {
    return Scratch.during(
      (scratch) => new Variable(c._ro_model_variable(this.pointer, scratch.text(name)), INTERNAL),
    );
  }

  /** Saves the model with its current values, in Node. A crash leaves the old one or the new. */
  save(path: string | URL): void {
    if (typeof path !== "string" && !(path instanceof URL)) throw invalid("save needs a path");

    const place = system.hasDisk ? system.locate(path) : undefined;
    if (typeof place !== "string")
      throw new RawOpsError(
        "UNIMPLEMENTED",
        "a model can be saved only to a disk, from Node. Use toFiles(), and store or send those",
      );
    this.#saveAt(place);
  }

  /** What `save` would write. `Model.load` takes it. */
  toFiles(): Files {
    const folder = new TemporaryFolder();
    try {
      this.#saveAt(folder.path);
      return folder.read();
    } finally {
      folder.remove();
    }
  }

  override dispose(): void {
    super.dispose();
    this.#folder?.remove();
  }

  #saveAt(path: string): void {
    Scratch.during((scratch) => check(c._ro_model_save(this.pointer, scratch.text(path))));
  }

  #portsOf(signature: string): Ports {
    const ports = this.#ports.get(signature) ?? readPorts(this.pointer, signature);

    this.#ports.set(signature, ports);
    return ports;
  }
}

function readPorts(model: Pointer, signature: string): Ports {
  return Scratch.during((scratch) => {
    const [name, dims, rank] = [
      scratch.text(signature),
      scratch.room(8 * MAX_RANK),
      scratch.room(4),
    ];

    const read = (part: number, i: number): [string, Port] => {
      check(c._ro_signature_shape(model, name, part, i, dims, rank));

      const [known] = int32sAt(rank, 1);
      const shape = known < 0 ? null : int64sAt(dims, known).map((dim) => (dim < 0 ? null : dim));
      const dtype = dtypeOf(c._ro_signature_dtype(model, name, part, i));
      const cKey = c._ro_signature_key(model, name, part, i);
      return [textAt(cKey), { cKey, dtype, shape }];
    };
    const [inputs, outputs] = [INPUTS, OUTPUTS].map(
      (part) =>
        new Map(listOf(counted(c._ro_signature_count(model, name, part)), (i) => read(part, i))),
    );

    const names = listOf(c._ro_model_num_signatures(model), (i) =>
      c._ro_model_signature_name(model, i),
    );
    return { cName: names.find((one) => textAt(one) === signature) as Pointer, inputs, outputs };
  });
}

// ---- Loading ----

function loadFolder(path: string, tags?: string): Pointer {
  return Scratch.during((scratch) =>
    made(c._ro_model_load(scratch.text(path), tags === undefined ? 0 : scratch.text(tags))),
  );
}

/** A server does not list its folders, so the files that have come must tell what else there is. */
async function fetchInto(folder: TemporaryFolder, url: URL, options: LoadOptions): Promise<void> {
  const asked = new Set<string>();

  for (let paths = [MAIN_FILE]; paths.length > 0; ) {
    const files = await Promise.all(
      paths.map((path) => download(url, path, options.fetch ?? fetch)),
    );

    for (const [i, path] of paths.entries()) {
      asked.add(path);
      if (files[i]) folder.write(path, files[i]);
      else if (path === MAIN_FILE)
        throw new RawOpsError("NOT_FOUND", `cannot load '${folder.path}': it has no ${MAIN_FILE}`);
    }
    paths = [...new Set(filesNeeded(folder.path, options.tags))].filter((path) => !asked.has(path));
  }
}

function filesNeeded(path: string, tags?: string): string[] {
  return Scratch.during((scratch) => {
    const model = c._ro_model_open(
      scratch.text(path),
      tags === undefined ? 0 : scratch.text(tags),
      0,
      0n,
    );
    return textsIn(scratch, scratch.own(c._ro_model_files(scratch.own(model))));
  });
}
