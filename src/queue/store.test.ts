import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import { startRedis } from "../testing/queue.js";
import { RunStore, SHARED } from "./store.js";

it("carries a value beyond the server's limit, and never shows half of one or a mix of two", async () => {
  const { client } = await startRedis(["--proto-max-bulk-len", "2mb"]);
  const store = new RunStore(client, "one");
  const [first, second] = [randomBytes(5e6), randomBytes(5e6)];
  await store.create(first);
  expect(first.equals(await store.get(SHARED))).toBe(true);

  const writes = [store.set("job", first), store.set("job", second)];
  expect(await store.get("job")).toBeUndefined();
  await Promise.all(writes);
  expect(second.equals(await store.get("job"))).toBe(true);

  await client.hdel("basketcast:run:one", (await client.hget("basketcast:run:one", SHARED)).split(",")[2]);
  expect([await store.get(SHARED), await store.has(SHARED)]).toEqual([undefined, false]);
});

it("leaves nothing of an ended run, not by a late write and not in the slow log", async () => {
  const { client } = await startRedis(["--slowlog-log-slower-than", "0"]);
  const store = new RunStore(client, "one");
  await store.create("household");
  await store.destroy();
  await Promise.all([store.set("job", "late"), store.renew()]);
  expect(await client.keys("*")).toEqual([]);
  expect(JSON.stringify(await client.slowlog("GET", 100))).toMatch(/^(?!.*household).*more bytes/);
});

it("refuses data that would fill the server before sending any", async () => {
  const { client } = await startRedis(["--maxmemory", "4mb"]);
  const refusal = /the data takes 5\.0 MB, and [\d.]+ MB are free/;
  await expect(new RunStore(client, "one").create(randomBytes(5e6))).rejects.toThrow(refusal);
});
