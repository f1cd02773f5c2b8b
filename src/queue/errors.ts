/** Redis or the workers let a run down, whatever its jobs were. The message says how, and the way out. */
export class QueueError extends Error {
  override name = "QueueError";
}
