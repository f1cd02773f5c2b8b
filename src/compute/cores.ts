import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";

/** The files that hold a container's CPU quota and its period, under cgroup v2 and v1. */
const QUOTA_FILES = [["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]];

/** The cores that this process may keep busy. Node 20 counts the host's, whatever a container is limited to. */
export function usableCores(cgroup = "/sys/fs/cgroup"): number {
  const limits = QUOTA_FILES.map((files) => {
    try {
      const [quota, period] = files.flatMap((file) => readFileSync(`${cgroup}/${file}`, "utf8").split(" ")).map(Number);
      return quota > 0 ? Math.max(1, Math.floor(quota / period)) : Infinity;
    } catch {
      return Infinity;
    }
  });
  return Math.min(availableParallelism(), ...limits);
}
