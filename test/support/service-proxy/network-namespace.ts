import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withBundle } from '../bundle.js';

/** Names the network namespace that `runInNetworkNamespace` left. */
const OUTER = 'SLUICE_TEST_OUTER_NETWORK';

const currentNetwork = () => readlinkSync('/proc/self/ns/net');

/** Whether `runInNetworkNamespace` started this process, so that its addresses and rules are not the machine's. */
export function inOwnNetworkNamespace() {
  return OUTER in process.env && process.env[OUTER] !== currentNetwork();
}

/** Runs a shell script in a network namespace that ends with it. Returns why it failed, if it did. */
export function tryInNetworkNamespace(script) {
  const { error, status, stderr } = spawnSync('unshare', ['--net', 'sh', '-ec', script], { encoding: 'utf8' });
  return status === 0 ? undefined : (error?.message ?? stderr.trim());
}

/** Runs a test file again, in a new network namespace that has only loopback. Resolves to mocha's exit code. */
export function runInNetworkNamespace(fileUrl) {
  return withBundle([relative('.', fileURLToPath(fileUrl))], async (bundle) => {
    const mocha = [process.execPath, 'node_modules/mocha/bin/mocha.js', '--no-config', '--fail-zero', bundle];
    const child = spawn('unshare', ['--net', 'sh', '-ec', 'ip link set lo up; exec "$@"', 'sh', ...mocha], {
      env: { ...process.env, [OUTER]: currentNetwork() },
      stdio: 'inherit',
    });
    const [code] = await once(child, 'exit');
    return code;
  });
}
