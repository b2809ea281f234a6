import { freePort } from '../../../src/sandbox/ports.js';
import { startPrometheus } from '../../../src/sandbox/prometheus.js';
import { startController } from '../../../src/sandbox/sluice.js';

async function restartable(launch) {
  let program = await launch();
  return {
    start: async () => void (program = await launch()),
    kill: (signal) => program.kill(signal),
  };
}

/** Starts a controller that keeps its ports when it is killed and started again. */
export async function restartableController(sandbox, onLog, flags, cli) {
  const ports = { webhook: await freePort(), metrics: await freePort(), health: await freePort() };
  return { ports, ...(await restartable(() => startController(sandbox, ports, onLog, flags, cli))) };
}

/** Starts a Prometheus that keeps its port and its data when it is stopped and started again. */
export async function restartablePrometheus(sandbox, program) {
  const url = `http://127.0.0.1:${await freePort()}`;
  const { start, kill } = await restartable(() => startPrometheus(sandbox, program, url));
  return { url, start, stop: () => kill('SIGTERM') };
}
