import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { parse } from 'yaml';
import { alertRules } from '../../config/generate/alerts.js';
import { run } from '../support/cluster.js';

const CASES = fileURLToPath(new URL('alert-cases.yaml', import.meta.url));

describe('alerts', () => {
  it('pass their cases under promtool', async function () {
    const { code, stdout, stderr } = await run('promtool', ['test', 'rules', CASES]);
    if (code === 'ENOENT' && process.env.CI !== 'true') {
      console.error('\n*** SKIPPED: promtool is not on PATH. ***\n');
      this.skip();
    }
    expect(code, stdout + stderr).to.equal(0);
  });

  it('each have a case that fires, one that does not, and a runbook', () => {
    const cases = parse(readFileSync(CASES, 'utf8')).tests.flatMap((test) => test.alert_rule_test);
    const runbooks = readFileSync(new URL('../../docs/how-to/alerts.md', import.meta.url), 'utf8');
    for (const { alert } of alertRules().groups[0].rules) {
      const fires = cases
        .filter(({ alertname }) => alertname === alert)
        .map(({ exp_alerts }) => exp_alerts !== undefined);
      expect(fires, alert).to.include.members([true, false]);
      expect(runbooks).to.include(`\n## ${alert}\n`);
    }
  });
});
