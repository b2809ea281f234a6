import { relative } from 'node:path';

const FILES_SHOWN = 10;
const durations = new Map();
let last;

/** For mocha's `--require`: ends the report with the files that took longest, their hooks included. */
export const mochaHooks = {
  beforeAll() {
    last = performance.now();
  },
  afterEach() {
    const { file } = this.currentTest;
    const now = performance.now();
    durations.set(file, (durations.get(file) ?? 0) + now - last);
    last = now;
  },
  afterAll() {
    console.log('\n  The slowest files');
    for (const [file, ms] of [...durations].sort((a, b) => b[1] - a[1]).slice(0, FILES_SHOWN))
      console.log(`  ${(ms / 1000).toFixed(0).padStart(5)} s  ${relative('.', file)}`);
  },
};
