// Models that come as bytes. The library reads folders, so each is put in a temporary one.
import { c, check, invalid, RawOpsError, Scratch, shown } from "./library.js";

/** A model's files, by their paths in its folder, such as "variables/variables.index". */
export type Files = Record<string, Uint8Array>;

/** What differs between Node and a page. */
export interface System {
  hasDisk: boolean;
  /** What a string or a URL means: a path on the disk, or something to fetch. */
  locate(source: string | URL): string | URL;
  makeTemporaryFolder(): string;
}

export let system: System;

export function useSystem(chosen: System): void {
  system = chosen;
}

/** The paths in a folder, each before the folder that holds it. A folder's ends in a slash. */
function* pathsIn(root: string, folder = ""): Generator<string> {
  for (const name of c.FS.readdir(`${root}/${folder}`)) {
    const path = folder + name;

    if (name === "." || name === "..") continue;
    if (c.FS.isDir(c.FS.lstat(`${root}/${path}`).mode)) yield* pathsIn(root, `${path}/`);
    else yield path;
  }
  yield folder;
}

function isFolder(path: string): boolean {
  return path === "" || path.endsWith("/");
}

function expectInside(path: string): void {
  if (/[\\\0]/.test(path) || path.split("/").some((part) => ["", ".", ".."].includes(part)))
    throw invalid(`${shown(path)} is no path inside a model's folder`);
}

export class TemporaryFolder {
  static readonly live = new Set<TemporaryFolder>();
  readonly path = system.makeTemporaryFolder();

  constructor() {
    TemporaryFolder.live.add(this);
  }

  write(path: string, data: unknown): void {
    expectInside(path);

    const bytes = data instanceof ArrayBuffer ? new Uint8Array(data) : data;
    if (!(bytes instanceof Uint8Array))
      throw invalid(`the file '${path}' must be a Uint8Array, but it is ${shown(data)}`);

    Scratch.during((scratch) => {
      const file = `${this.path}/${path}`;

      check(c._ro_make_folders(scratch.text(file.slice(0, file.lastIndexOf("/"))), 0));
      try {
        c.FS.writeFile(file, bytes);
      } catch (cause) {
        throw new RawOpsError("UNKNOWN", `cannot write '${file}'`, { cause });
      }
    });
  }

  read(): Files {
    const paths = [...pathsIn(this.path)].filter((path) => !isFolder(path));
    return Object.fromEntries(paths.map((path) => [path, c.FS.readFile(`${this.path}/${path}`)]));
  }

  /** Removes the files that are not wanted, and the folder itself unless some are. */
  keepOnly(isWanted: (path: string) => boolean): void {
    if (!TemporaryFolder.live.has(this)) return;

    const paths = [...pathsIn(this.path)];
    const kept = paths.filter((path) => !isFolder(path) && isWanted(path));

    for (const path of paths) {
      if (!isFolder(path)) {
        if (!isWanted(path)) c.FS.unlink(`${this.path}/${path}`);
      } else if (kept.length === 0) c.FS.rmdir(`${this.path}/${path}`);
    }
    if (kept.length === 0) TemporaryFolder.live.delete(this);
  }

  remove(): void {
    this.keepOnly(() => false);
  }
}

export type Fetch = (url: string) => Promise<{
  ok: boolean;
  status: number;
  arrayBuffer(): Promise<ArrayBuffer>;
}>;

/** A file of the model at `base`, or undefined if there is none. The query goes along. */
export async function download(
  base: URL,
  path: string,
  fetcher: Fetch,
): Promise<ArrayBuffer | undefined> {
  expectInside(path);

  const url = new URL(base);
  const folder = url.pathname.replace(/\/(saved_model\.pb)?$/, "");
  url.pathname = `${folder}/${path.split("/").map(encodeURIComponent).join("/")}`;

  let status: number;
  try {
    const response = await fetcher(url.href);
    if (response.ok) return await response.arrayBuffer();
    status = response.status;
  } catch (cause) {
    throw new RawOpsError("UNAVAILABLE", `cannot fetch '${publicPart(url)}': ${cause}`, { cause });
  }

  if (status === 404) return undefined;
  const code = status === 401 || status === 403 ? "PERMISSION_DENIED" : "UNAVAILABLE";
  throw new RawOpsError(code, `cannot fetch '${publicPart(url)}': the server answered ${status}`);
}

/** Without the query, which may hold a secret. */
export function publicPart(url: URL): string {
  return url.origin + url.pathname;
}

export function parseUrl(source: string | URL, base?: string): URL {
  try {
    return new URL(source, base);
  } catch {
    throw invalid(`${shown(source)} is no URL`);
  }
}
