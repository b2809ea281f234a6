import { expect } from 'chai';
import { HEADER } from '../../support/sample.js';
import { playOnce } from './play-once.js';

const WEIGHT = { replicas: 1, traffic: '20%' };
const MATCH = { replicas: 1, matches: [HEADER] };

const EXITS = {
  promotion: async (run) => {
    await run.promote();
    await run.expectEnd('v2');
  },
  rollback: async (run) => {
    await run.deploy('v1');
    await run.expectEnd('v1');
  },
  abort: async (run) => {
    await run.abort();
    await run.expectEnd('v1', { held: true });
  },
  deletion: async (run) => {
    run.delete('rollout');
    await run.expectEnd('v2');
  },
};

/** What the route has besides our record, as text. */
function routeText(run) {
  const { spec, metadata } = run.get('route');
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => !key.includes('sluice.dev/'));
  return JSON.stringify([spec, annotations]);
}

function rename(route, from, to) {
  const renamed = (value) => JSON.parse(JSON.stringify(value).replaceAll(from, to));
  route.spec = renamed(route.spec);
  route.metadata.annotations &&= renamed(route.metadata.annotations);
}

/** `preview(route, name)` adds a rule of the user's own that leads to the canary alone. */
export function describeUsersCanaryRule(base, { matches, preview }) {
  const steps = matches ? [WEIGHT, MATCH] : [WEIGHT];
  const options = { ...base, steps, edit: ({ route }) => preview(route, 'early') };

  describe("the user's own rule that leads to the canary", () => {
    for (const [index, step] of steps.entries()) {
      const weight = step === WEIGHT ? 20 : 0;
      for (const [exit, leave] of Object.entries(EXITS)) {
        playOnce(`survives ${step === WEIGHT ? 'a weight' : 'a match'}, edits and ${exit}`, options, async (run) => {
          const expectKept = async (...names) => {
            await run.sleep(20_000);
            for (const name of names) expect(routeText(run)).to.include(name);
            expect([run.status.canaryWeight, run.status.waitingFor.reason]).to.deep.equal([weight, 'Approval']);
          };
          await run.reachPause('v2', index + 1);
          await expectKept('early');
          if (exit !== 'promotion') {
            await run.author('route', (route) => preview(route, 'added'));
            await expectKept('early', 'added');
            await run.author('route', (route) => rename(route, 'early', 'edited'));
            await expectKept('edited', 'added');
          }
          if (exit === 'abort' || exit === 'deletion') {
            // One apply takes our rules away and brings a new one of the user's.
            await run.author('route', (route) => preview(route, 'applied'));
            await run.reapply('route');
          }
          if (exit === 'deletion') await expectKept('edited', 'added', 'applied');
          await leave(run);
        });
      }
    }
  });
}
