import { expect } from 'chai';
import { ApiError } from '../../../src/core/objects/api-error.js';
import { play } from '../../support/explorer/explore.js';

const MINUTE_MS = 60_000;

/** While `run.unreadable` is set, the kind cannot be listed, and the error's text is new each time. */
async function playWithout(kind, code, options, script) {
  let current;
  let count = 0;
  const failing =
    (cluster, method) =>
    async (type, ...rest) => {
      if (current?.unreadable && type.kind === kind) throw new ApiError(code, 'Failure', `no ${kind}s, try ${++count}`);
      return cluster[method](type, ...rest);
    };
  const wrap = (cluster) =>
    Object.assign(
      Object.create(cluster),
      ...['watch', 'list', 'refresh'].map((each) => ({ [each]: failing(cluster, each) })),
    );
  await play({
    options: { steps: [{ replicas: 1, traffic: '50%' }], ...options, wrap },
    script: (run) => script((current = run)),
  });
}

describe('explorer: a kind that cannot be listed', () => {
  const KINDS = [
    ['statefulSet', 'StatefulSet', 403],
    ['statefulSet', 'ControllerRevision', 403],
    ['cloneSet', 'CloneSet', 503],
    ['daemonSet', 'DaemonSet', 500],
    ['canary', 'Deployment', 500],
  ];
  for (const [style, kind, code] of KINDS) {
    it(`${kind}, ${code}: status names it, nothing is torn down, and an abort restores the route`, () =>
      playWithout(kind, code, { style }, async (run) => {
        await run.reachPause('v2', 1);
        const { revision } = run;
        run.unreadable = true;
        run.simulator.crash(0);
        await run.sleep(MINUTE_MS);
        expect(run.status.waitingFor).to.include({ reason: 'WorkloadUnreadable' });
        expect(run.status.message).to.include(`no ${kind}s`);
        expect([run.status.canaryWeight, run.revision]).to.deep.equal([50, revision]);
        const writes = run.writes.length;
        await run.sleep(MINUTE_MS);
        expect(run.writes.length - writes, 'writes in a minute').to.be.at.most(3);

        await run.abort();
        await run.sleep(1000);
        expect(run.get('route').spec).to.deep.equal(run.authored.route.spec);
        run.unreadable = false;
        await run.until('the abort', ({ phase }) => phase === 'Degraded');
        await run.deploy('v1');
        await run.expectEnd('v1', { outcomes: ['Aborted'] });
      }));
  }

  it('leaves an idle Rollout adopted, so that the next release runs as usual', () =>
    playWithout('StatefulSet', 403, { style: 'statefulSet' }, async (run) => {
      const { revision } = run;
      run.unreadable = true;
      run.simulator.crash(0);
      await run.sleep(MINUTE_MS);
      expect([run.condition('Stalled').reason, run.revision]).to.deep.equal(['WorkloadUnreadable', revision]);
      run.unreadable = false;
      await run.reachPause('v2', 1);
      run.approve();
      await run.expectEnd('v2');
    }));
});
