import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { Metrics } from '../../../src/controller/telemetry/metrics.js';
import { sample } from '../../support/sample.js';

const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();

describe('metrics', () => {
  let rollouts, metrics;
  beforeEach(() => {
    const { rollout } = sample();
    rollout.metadata.namespace = 'shop';
    rollout.status = {
      phase: 'Progressing',
      position: { step: 1, exit: 'Success', startedAt: ago(100) },
      canaryWeight: 50,
      canaryStatus: { canaryReplicas: 2, canaryReadyReplicas: 1, finalisingStep: 'ResumeWorkload' },
      conditions: [{ type: 'Stalled', status: 'True', reason: 'ProgressDeadlineExceeded' }],
      waitingFor: { reason: 'StablePods', resource: 'Deployment/web', since: '1970-01-01T00:01:00Z' },
      graceExpectations: [{ resource: 'Service/web', action: 'restore', lastModified: ago(20) }],
      history: [{ outcome: 'RolledBack', startedAt: '2020-01-01T00:00:00Z', endedAt: '2020-01-01T00:00:42Z' }],
    };
    rollouts = [rollout];
    metrics = new Metrics({
      rollouts: () => rollouts,
      leading: () => true,
      queueDepth: () => 0,
      certificateExpiry() {},
    });
  });

  const lines = async (pattern) => (await metrics.registry.metrics()).split('\n').filter((line) => pattern.test(line));
  const value = async (pattern) => Number((await lines(pattern))[0].split(' ').at(-1));

  it('start the grace waits of routing at zero, so that a first wait shows as an increase', async () => {
    const counts = await lines(/^sluice_grace_wait_seconds_count/);
    expect(counts)
      .to.have.length(6)
      .and.include('sluice_grace_wait_seconds_count{step="RestoreStableService",action="restore"} 0');
  });

  it("show a Rollout's status, and go with it", async () => {
    const short = (line) => line.replace('sluice_rollout_', '').replace(/namespace="shop",rollout="web",?/, '');
    expect((await lines(/^sluice_rollout_/)).map(short)).to.deep.equal([
      'phase{phase="Progressing"} 1',
      'step{} 1',
      'steps{} 1',
      'canary_weight_percent{} 50',
      'canary_replicas{} 2',
      'canary_ready_replicas{} 1',
      'finalising{exit="Success",step="ResumeWorkload"} 1',
      'stalled{reason="ProgressDeadlineExceeded"} 1',
      'waiting_since_timestamp_seconds{reason="StablePods",kind="Deployment"} 60',
      'last_release_duration_seconds{outcome="RolledBack"} 42',
    ]);
    rollouts = [];
    expect(await lines(/shop/)).to.deep.equal([]);
  });

  it('time a release and a grace wait from status, so that a change of leader loses neither', async () => {
    const step = { name: 'RestoreStableService', resource: 'Service/web', action: 'restore' };
    metrics.reported(rollouts[0], { kind: 'step', stage: 'ended', step });
    metrics.reported(rollouts[0], { kind: 'release', outcome: 'Promoted' });
    expect(await value(/^sluice_grace_wait_seconds_sum.*action="restore"/)).to.be.within(20, 40);
    expect(await value(/^sluice_release_duration_seconds_sum.*Promoted/)).to.be.within(100, 120);
  });

  it('claim no expiry before there is a certificate', async () => {
    expect(await lines(/^sluice_certificate/)).to.deep.equal([]);
  });

  it('are all in docs/reference/metrics.md', () => {
    const documented = readFileSync(new URL('../../../docs/reference/metrics.md', import.meta.url), 'utf8').match(
      /(?<=^\| `)sluice_\w+/gm,
    );
    const names = metrics.registry.getMetricsAsArray().map(({ name }) => name);
    expect(documented).to.have.members(names.filter((name) => !/^sluice_(process|nodejs)_/.test(name)));
  });
});
