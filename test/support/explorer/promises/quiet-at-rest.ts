/** Promise 6: at rest nothing is written, not even by a new process. */
export async function checkQuietAtRest(run, fail) {
  await run.rest();
  const writes = run.writes.length;
  run.simulator.crash(60_000);
  await run.rest();
  if (run.writes.length > writes) fail(`a restart at rest wrote ${JSON.stringify(run.writes[writes].patch?.body)}`);
}
