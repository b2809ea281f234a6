import { mkdirSync } from 'node:fs';
import { replayCommand, tally } from './explore.js';

// Every process of runner.ts goes through all tests, runs those that no other has claimed, and reports on each.

const { EXPLORE_CLAIMS, EXPLORE_TITLE } = process.env;
const tests = [];
let atStart;

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Only one process can be the first to make a directory. */
function claim(index) {
  return mkdirSync(`${EXPLORE_CLAIMS}/${index}`, { recursive: true }) !== undefined;
}

function describeFailure(test) {
  const { message, actual, expected, showDiff } = test.err;
  // Mocha has turned both values into text.
  const values = showDiff ? `\nactual:   ${actual}\nexpected: ${expected}` : '';
  const replay = message.includes('To replay') ? '' : `\nTo replay: ${replayCommand(test, 'FAULT', 'no fault')}`;
  return message + values + replay;
}

before(function () {
  this.test.parent.eachTest((test) => test.fullTitle().includes(EXPLORE_TITLE) && tests.push(test));
});

beforeEach(function () {
  const index = tests.indexOf(this.currentTest);
  atStart = index >= 0 && claim(index) ? { runs: tally.runs, cpuMs: cpuMs() } : undefined;
  if (!atStart) this.skip();
});

afterEach(function (done) {
  if (!atStart) return done();
  const test = this.currentTest;
  const result = {
    title: test.fullTitle(),
    total: tests.length,
    runs: tally.runs - atStart.runs,
    cpuMs: cpuMs() - atStart.cpuMs,
    failure: test.state === 'failed' ? describeFailure(test) : undefined,
  };
  process.send(result, done);
});
