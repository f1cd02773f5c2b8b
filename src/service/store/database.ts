import Sqlite from "libsql";
import { setTimeout } from "node:timers/promises";
import { InputError } from "../../runtime/errors.js";
import { createPrivately } from "./folder.js";

const STORE_VERSION = 1;
const PAGE_ROWS = 200;

/** JSON values by text key. Both are stored as JSON, because the driver cuts text at a NUL. */
export class Table<Value> {
  private readonly select: Sqlite.Statement<[string]>;
  private readonly selectAfter: Sqlite.Statement<[string]>;
  private readonly insert: Sqlite.Statement<[string, string]>;
  private readonly remove: Sqlite.Statement<[string]>;

  constructor(sqlite: Sqlite.Database, name: string) {
    sqlite.exec(`CREATE TABLE IF NOT EXISTS ${name} (key TEXT PRIMARY KEY, value TEXT NOT NULL)`);
    this.select = sqlite.prepare(`SELECT value FROM ${name} WHERE key = ?`).raw();
    this.selectAfter = sqlite.prepare(`SELECT key FROM ${name} WHERE key > ? ORDER BY key LIMIT ${PAGE_ROWS}`).raw();
    this.insert = sqlite.prepare(`INSERT OR REPLACE INTO ${name} VALUES (?, ?)`);
    this.remove = sqlite.prepare(`DELETE FROM ${name} WHERE key = ?`);
  }

  get(key: string): Value | undefined {
    const row = this.select.get(JSON.stringify(key)) as [string] | undefined;
    return row && JSON.parse(row[0]);
  }

  set(key: string, value: Value): void {
    this.insert.run(JSON.stringify(key), JSON.stringify(value));
  }

  delete(key: string): void {
    this.remove.run(JSON.stringify(key));
  }

  /** The keys, or those from the prefix `after` on. Read in pages, so that no transaction stays open while the caller works or waits. */
  *keys(after = ""): Generator<string> {
    const start = after && JSON.stringify(after).slice(0, -1);
    for (let page = this.page(start); page.length > 0; page = this.page(page[page.length - 1])) {
      for (const key of page) yield JSON.parse(key);
    }
  }

  toMap(): Map<string, Value> {
    return new Map(Array.from(this.keys(), (key) => [key, this.get(key)!]));
  }

  private page(after: string): string[] {
    return (this.selectAfter.all(after) as [string][]).flat();
  }
}

/** One SQLite file. A write is on the disk when its call returns. */
export class Database {
  readonly settings: Table<string>;
  private readonly sqlite: Sqlite.Database;

  constructor(path: string) {
    createPrivately(path);
    this.sqlite = new Sqlite(path);
    try {
      this.sqlite.exec(`PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL;
        PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON`);
    } catch (cause) {
      throw new InputError(`Cannot open ${path}: ${(cause as Error).message}. Restore a backup.`, { cause });
    }
    const version = this.pragma("user_version");
    if (version > STORE_VERSION) {
      throw new InputError(
        `${path} has store version ${version}, from a newer basketcast; this one reads up to version ${STORE_VERSION}. Upgrade basketcast.`,
      );
    }
    if (version === 0) this.sqlite.exec(`PRAGMA user_version = ${STORE_VERSION}`);
    this.settings = this.table("settings");
  }

  table<Value>(name: string): Table<Value> {
    return new Table(this.sqlite, name);
  }

  transaction<Result>(work: () => Result): Result {
    this.sqlite.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.sqlite.exec("COMMIT");
      return result;
    } finally {
      // After some errors, such as a full disk, SQLite has rolled back by itself.
      if (this.sqlite.inTransaction) this.sqlite.exec("ROLLBACK");
    }
  }

  /** Notes, with the deletion itself, that the next {@link purge} has bytes to remove. */
  needsPurge(): void {
    this.settings.set("purge", "due");
  }

  /** Removes every byte of deleted rows. `secure_delete` alone can leave copies made when pages were rebalanced. */
  async purge(): Promise<void> {
    if (this.settings.get("purge")) {
      this.sqlite.exec("VACUUM");
      this.settings.delete("purge");
    }
    // The log cannot be emptied while another process, such as a backup, is reading from it.
    while (!this.emptyLog()) await setTimeout(100);
  }

  copyTo(path: string): void {
    this.sqlite.prepare("VACUUM INTO ?").run(path);
  }

  close(): void {
    this.emptyLog();
    this.sqlite.close();
  }

  private emptyLog(): boolean {
    this.sqlite.exec("PRAGMA busy_timeout = 0");
    const busy = this.pragma("wal_checkpoint(TRUNCATE)");
    this.sqlite.exec("PRAGMA busy_timeout = 5000");
    return !busy;
  }

  private pragma(name: string): number {
    return (this.sqlite.prepare(`PRAGMA ${name}`).raw().get() as [number])[0];
  }
}
