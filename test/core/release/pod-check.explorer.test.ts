import { expect } from 'chai';
import { PODS } from '../../../src/core/objects/kinds.js';
import { play, scenario, scenarioAbout, SIMULATION_TIMEOUT_MS } from '../../support/explorer/explore.js';
import { RecordingExternal } from '../../support/explorer/external.js';
import { tagOf } from '../../support/explorer/promises.js';
import { TWO_STEPS } from '../../support/sample.js';

const STYLES = [
  ...['canary', 'partition', 'blueGreen', 'statefulSet', 'daemonSet'],
  ...['cloneSet', 'blueGreenCloneSet', 'advancedStatefulSet', 'advancedDaemonSet'],
];
const CRASHES = { name: 'crashes', pods: { maxRestarts: 1 } };

function checked({ checks = [CRASHES], steps = [{ replicas: 1, traffic: '20%' }], ...options } = {}) {
  return { steps, strategy: { analysis: { checks } }, external: (run) => new RecordingExternal(run), ...options };
}

function once(title, options, script) {
  it(title, () => play({ options, script })).timeout(SIMULATION_TIMEOUT_MS);
}

const aborted = (run) => run.until('the abort', ({ phase }) => phase === 'Degraded');

/** Requests to a pod that crashes are lost whatever the controller does. */
async function restart(run, { metadata, status }) {
  const before = status.containerStatuses?.[0].restartCount ?? 0;
  run.promises.expectLoss(60_000);
  run.simulator.restartContainer(metadata);
  await run.until(
    'the restart',
    () => run.store.get(PODS, metadata).status.containerStatuses?.[0].restartCount > before,
  );
  await run.sleep(2000);
}

async function restartTwice(run, pod) {
  await restart(run, pod);
  await restart(run, run.store.get(PODS, pod.metadata));
}

describe('a check of pods', () => {
  for (const style of STYLES) {
    const test = style === 'canary' ? scenarioAbout.bind(undefined, 'analysis') : once;
    test(
      `aborts a crash loop in ${style} before any traffic, and says how it ended`,
      checked({ style }),
      async (run) => {
        run.simulator.podCrash = (pod, count) =>
          tagOf(pod) === 'v2' && count < 3 ? { exitCode: 137, reason: 'OOMKilled' } : undefined;
        await run.deploy('v2');
        await aborted(run);
        expect(run.status.message).to.match(
          /^web:v2 failed check crashes: pod web-\S+ restarted 2 times, with 1 tolerated: container web ended with OOMKilled, exit code 137/,
        );
        expect(run.status.position.state).to.equal('StepUpgrade');
        expect(run.external.measures).to.deep.equal([]);
      },
    );
  }

  scenario('aborts a revision whose image cannot be pulled', checked(), async (run) => {
    await run.deploy('missing');
    await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
    expect(run.status.message).to.match(
      /container web of pod web-\S+ cannot start: ImagePullBackOff: Back-off pulling/,
    );
  });

  once('leaves a pod that finds no node to the progress deadline', checked(), async (run) => {
    await run.deploy('huge');
    await run.rest();
    expect(run.condition('Stalled').reason).to.equal('ProgressDeadlineExceeded');
    expect(run.status.phase).to.equal('Progressing');
  });

  scenario(
    "counts a pod's restarts across steps, and none of a stable pod",
    checked({ steps: TWO_STEPS }),
    async (run) => {
      await run.reachPause('v2', 1);
      await restartTwice(run, run.pods('v1')[0]);
      await restart(run, run.pods('v2')[0]);
      await run.pausedAt(1);
      run.approve();
      await run.pausedAt(2);
      expect(run.status.analysis.checks[0]).to.include({ verdict: 'Passed', value: 1 });
      await restart(run, run.pods('v2')[0]);
      await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
    },
  );

  once(
    'does not add up the restarts of several pods',
    checked({ steps: [{ replicas: 2, traffic: '50%' }] }),
    async (run) => {
      await run.reachPause('v2', 1);
      for (const pod of run.pods('v2')) await restart(run, pod);
      run.approve();
      await run.expectEnd('v2', { outcomes: ['Promoted'] });
    },
  );

  once(
    'counts a retry from its start, in pods that the abort left',
    checked({ style: 'daemonSet', newPodsStay: true }),
    async (run) => {
      await run.reachPause('v2', 1);
      await restartTwice(run, run.pods('v2')[0]);
      await aborted(run);
      await run.annotate('abort', undefined);
      await run.pausedAt(1);
      expect(run.status.analysis.checks[0]).to.include({ verdict: 'Passed', value: 0 });
      await restart(run, run.pods('v2')[0]);
      expect(run.status.analysis.checks[0]).to.include({ verdict: 'Passed', value: 1 });
      await restart(run, run.pods('v2')[0]);
      await aborted(run);
    },
  );

  const latency = { name: 'latency', query: 'latency', max: 1, minPasses: 1 };
  once('goes on beside a check that reads a source', checked({ checks: [CRASHES, latency] }), async (run) => {
    await run.reachPause('v2', 1);
    expect(run.status.analysis.checks.map(({ name, verdict }) => `${name} ${verdict}`)).to.deep.equal([
      'crashes Passed',
      'latency Passed',
    ]);
    await restartTwice(run, run.pods('v2')[0]);
    await run.expectEnd('v1', { held: true, outcomes: ['Aborted'] });
  });

  once('as a dry run, only tells history', checked({ checks: [{ ...CRASHES, dryRun: true }] }), async (run) => {
    await run.reachPause('v2', 1);
    await restartTwice(run, run.pods('v2')[0]);
    await run.pausedAt(1);
    run.approve();
    await run.expectEnd('v2', { outcomes: ['Promoted'] });
    expect(run.status.history[0].dryRuns).to.have.length(1);
    expect(run.status.history[0].dryRuns[0]).to.include({ check: 'crashes', wouldHave: 'Failed', step: 1 });
  });
});
