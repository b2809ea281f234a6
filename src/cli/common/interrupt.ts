/** Aborts on the first SIGINT or SIGTERM. A second one ends the process as usual. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => {
      controller.abort();
    });
  }
  return controller.signal;
}
