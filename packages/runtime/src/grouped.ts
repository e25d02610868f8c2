import DataLoader from "dataloader";

/**
 * Lets concurrent callers share one round trip. Calls that arrive within a few milliseconds, or while the
 * previous group is under way, are handed to `handle` together; it returns one result or `Error` for each, in order.
 * Groups run one at a time, so a store is never asked for more than it can take.
 */
export function grouped<Input, Output>(
  handle: (inputs: readonly Input[]) => Promise<readonly (Output | Error)[]>,
  { maxSize = 200, waitMs = (): number => 2 } = {},
): (input: Input) => Promise<Output> {
  let previous: Promise<unknown> = Promise.resolve();
  const loader = new DataLoader<{ input: Input }, Output>(
    (calls) => {
      const results = previous.then(() => handle(calls.map((call) => call.input)));
      previous = Promise.allSettled([results]);
      return results;
    },
    {
      cache: false,
      maxBatchSize: maxSize,
      batchScheduleFn: (dispatch) => setTimeout(() => previous.then(dispatch), waitMs()),
    },
  );
  return (input) => loader.load({ input });
}
