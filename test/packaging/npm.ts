import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { ROOT } from '../../config/generate/root.js';
import { succeed } from '../support/cluster.js';
import { requireTools } from '../support/sandbox.js';

describe('the package', function () {
  this.timeout(10 * 60_000);
  let folder;

  before(function () {
    return requireTools(this);
  });
  beforeEach(() => {
    folder = mkdtempSync(join(tmpdir(), 'sluice-package-'));
    writeFileSync(join(folder, 'package.json'), '{}');
  });
  afterEach(() => rmSync(folder, { recursive: true }));

  async function expectWorkingDemo(source) {
    await succeed('npm', ['install', '--no-audit', '--no-fund', source], { cwd: folder });
    const output = await succeed(join(folder, 'node_modules/.bin/sluice'), ['demo'], { cwd: folder });
    expect(output).to.match(/\d{3,} requests sent, 0 lost/);
  }

  it('gives a working demo when packed and installed in an empty folder', async () => {
    await succeed('npm', ['pack', `--pack-destination=${folder}`], { cwd: ROOT });
    await expectWorkingDemo(`./${readdirSync(folder).find((name) => name.endsWith('.tgz'))}`);
  });

  it('gives a working demo when its last commit is installed from a git URL', async () => {
    await expectWorkingDemo(`git+file://${ROOT}#${await succeed('git', ['rev-parse', 'HEAD'], { cwd: ROOT })}`);
  });
});
