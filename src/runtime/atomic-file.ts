import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { access, constants, open, realpath, rename, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { onExit } from "signal-exit";
import { fileError, InputError } from "./errors.js";

/** Fails now, rather than after long work, if `path` cannot be written or is one of the `inputs`. */
export async function checkWritable(path: string, inputs: readonly (string | undefined)[] = []): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (existing?.isDirectory()) throw new InputError(`Cannot write ${path}: it is a folder. Name a file.`);
  for (const input of inputs) {
    const source = input === undefined ? undefined : await stat(input).catch(() => undefined);
    if (existing?.isFile() && source?.ino === existing.ino && source.dev === existing.dev) {
      throw new InputError(`${path} is also an input and would be lost. Choose another output file.`);
    }
  }
  await access(existing ? path : dirname(path), constants.W_OK).catch((error: unknown) => {
    throw fileError(error, "write", path);
  });
}

/**
 * Has `write` fill a temporary file beside `path`, then syncs it and moves it into place, so that a failure or an
 * interruption leaves an existing file as it was. A new file is readable by its owner alone, since most of what
 * basketcast writes names customers; a replaced file keeps its permissions.
 */
export async function writeAtomically(path: string, write: (temporaryPath: string) => Promise<void>): Promise<void> {
  await checkWritable(path);
  const existing = await stat(path).catch(() => undefined);
  if (existing && !existing.isFile()) return write(path); // A device or a pipe must not be replaced.
  const target = existing ? await realpath(path) : path;
  const temporary = join(dirname(target), `.${randomBytes(6).toString("hex")}.${basename(target).slice(-100)}`);
  const remove = (): void => rmSync(temporary, { force: true });
  const stopWatchingExit = onExit(remove);
  try {
    await (await open(temporary, "wx", 0o600)).close();
    await write(temporary);
    const file = await open(temporary, "r+");
    await file.chmod(existing ? existing.mode & 0o777 : 0o600);
    await file.sync().finally(() => file.close());
    await rename(temporary, target);
  } catch (error) {
    remove();
    throw fileError(error, "write", path);
  } finally {
    stopWatchingExit();
  }
}
