const SUITES_SHOWN = 15;
const durations = new Map();
let last;

// Ends mocha's report with the suites that took longest, their hooks included.
before(() => void (last = performance.now()));

afterEach(function () {
  const [title] = this.currentTest.titlePath();
  const now = performance.now();
  durations.set(title, (durations.get(title) ?? 0) + now - last);
  last = now;
});

after(() => {
  console.log('\n  The slowest suites');
  for (const [title, ms] of [...durations].sort((a, b) => b[1] - a[1]).slice(0, SUITES_SHOWN))
    console.log(`  ${(ms / 1000).toFixed(0).padStart(5)} s  ${title}`);
});
