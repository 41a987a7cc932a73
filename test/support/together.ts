const bodies = [];
let outcomes;

/**
 * Declares a test that runs at the same time as the file's other such tests. With `it.concurrent`, Jest refuses every
 * `import()` from the moment that one test ends, and booting an operator needs several.
 */
export function together(name: string, body: () => Promise<unknown>, timeout?: number): void {
  const index = bodies.push(body) - 1;
  it(
    name,
    async () => {
      const outcome = (await (outcomes ??= Promise.allSettled(bodies.map((one) => one()))))[index];
      if (outcome.status === 'rejected') throw outcome.reason;
    },
    timeout,
  );
}
