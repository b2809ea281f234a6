import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { constants, setPriority } from 'node:os';

// End-to-end tests mostly wait, so the others run beside them. Those that count requests must never wait for a core.
const UNHURRIED = [
  'controller/admission',
  'controller/kruise-clients',
  'controller/providers',
  'cli/migrate',
  'simulator/contract',
].map((name) => `test/${name}.e2e.test.ts`);
const all = readdirSync('test', { recursive: true })
  .filter((file) => file.endsWith('.test.ts'))
  .map((file) => `test/${file}`)
  .sort();
const FIRST = all.filter((file) => file.endsWith('.e2e.test.ts') && !UNHURRIED.includes(file));
const SECOND = all.filter((file) => !FIRST.includes(file));

const mocha = (args, stdio) => spawn(process.execPath, ['node_modules/mocha/bin/mocha.js', ...args], { stdio });

const first = mocha(FIRST, 'inherit');
const second = mocha(SECOND, ['ignore', 'pipe', 'pipe']);
setPriority(second.pid, constants.priority.PRIORITY_LOW);
const held = [];
for (const stream of [second.stdout, second.stderr]) stream.on('data', (chunk) => held.push(chunk));

const codes = await Promise.all([first, second].map(async (lane) => (await once(lane, 'close'))[0]));
process.stdout.write(Buffer.concat(held));
if (codes[0] !== 0) console.error('The first lane failed: its report is above that of the second.');
process.exitCode = codes.every((code) => code === 0) ? 0 : 1;
