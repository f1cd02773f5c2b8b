/**
 * The results of `start` on each input, in the inputs' order, with at most `width()` started and not yet consumed.
 * An input is drawn only when there is room for it, so it may depend on the results consumed by then.
 */
export async function* inOrder<Input, Result>(
  inputs: Iterable<Input>,
  width: () => number,
  start: (input: Input) => Promise<Result>,
): AsyncGenerator<Result> {
  const started: Promise<Result>[] = [];
  for (const input of inputs) {
    const result = start(input);
    result.catch(() => undefined); // A failure waits for its turn.
    started.push(result);
    while (started.length >= width()) yield started.shift()!;
  }
  while (started.length > 0) yield started.shift()!;
}
