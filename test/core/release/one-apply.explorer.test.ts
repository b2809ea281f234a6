import { expect } from 'chai';
import { DEPLOYMENTS, HTTP_ROUTES } from '../../../src/core/objects/kinds.js';
import { play, repeatedScenario } from '../../support/explorer/explore.js';
import { strategyIn } from '../../support/sample.js';

const HOLD = 'rollouts.kruise.io/in-progressing';
const renamed = (object) => JSON.parse(JSON.stringify(object).replaceAll('"web"', '"other"'));

const steps = [{ replicas: 1, traffic: '20%' }];

function restyle(style) {
  return (rollout) => {
    const whole = style === 'blueGreen';
    const ofCloneSet = rollout.spec.workloadRef.kind === 'CloneSet' && {
      steps: [{ ...steps[0], replicas: whole ? '100%' : 1 }],
    };
    const fields = { ...strategyIn(rollout), ...ofCloneSet, enableExtraWorkloadForCanary: undefined };
    const canary = { ...fields, enableExtraWorkloadForCanary: style === 'canary' };
    rollout.spec.strategy = style === 'blueGreen' ? { blueGreen: fields } : { canary };
  };
}

const ORDERS = {
  'image first': async (run, change) => {
    await run.deploy('v2');
    await run.edit('rollout', change);
  },
  'Rollout first': async (run, change) => {
    await run.edit('rollout', change);
    await run.deploy('v2');
  },
};

/** The image tags of the pods at a first step of one pod out of four, and the number of Deployments. */
const AT_PAUSE = { canary: ['v1,v1,v1,v1,v2', 2], partition: ['v1,v1,v1,v2', 1], blueGreen: ['v1,v1,v1,v1,v2', 1] };

describe('explorer: one apply that changes the image and', () => {
  const styles = Object.keys(AT_PAUSE);
  const changes = [
    ...styles.flatMap((from) => styles.filter((to) => to !== from).map((to) => [from, to])),
    ['cloneSet', 'blueGreen'],
    ['blueGreenCloneSet', 'partition'],
  ];
  for (const [from, to] of changes) {
    for (const [order, apply] of Object.entries(ORDERS)) {
      repeatedScenario(
        `the style from ${from} to ${to}, ${order}`,
        { style: from, steps, replicas: 4 },
        async (run) => {
          await apply(run, restyle(to));
          await run.pausedAt(1);
          await run.rest();
          const [tags, deployments] = from === 'cloneSet' ? ['v1,v1,v1,v1,v2,v2,v2,v2'] : AT_PAUSE[to];
          expect(run.tags().join()).to.equal(tags);
          if (from in AT_PAUSE) expect(run.store.list(DEPLOYMENTS)).to.have.length(deployments);
          run.approve();
          await run.expectEnd('v2', { outcomes: ['Promoted'] });
        },
      );
    }
  }

  for (const [order, apply] of Object.entries(ORDERS)) {
    const withOtherRoute = (manifests) => {
      manifests.otherRoute = { ...structuredClone(manifests.route), metadata: { name: 'other' } };
    };
    repeatedScenario(`the routings, ${order}`, { edit: withOtherRoute }, async (run) => {
      await apply(run, (rollout) => (strategyIn(rollout).trafficRoutings[0].gateway.httpRouteName = 'other'));
      await run.pausedAt(1);
      const backends = (name) => run.store.get(HTTP_ROUTES, { ...run.name, name }).spec.rules[0].backendRefs.length;
      expect([backends('web'), backends('other')]).to.deep.equal([1, 2]);
      run.approve();
      await run.expectEnd('v2', { outcomes: ['Promoted'] });
    });

    for (const style of ['canary', 'partition', 'statefulSet']) {
      const options = {
        style,
        strategy: { trafficRoutings: undefined },
        edit: (manifests) => (manifests.otherWorkload = renamed(manifests.deployment)),
      };
      repeatedScenario(
        `workloadRef, ${style}, ${order}, leaves the first workload to Kubernetes`,
        options,
        async (run) => {
          run.promises.expectExposure(Infinity);
          await apply(run, ({ spec }) => (spec.workloadRef.name = 'other'));
          await run.expectEnd('v2');
          expect(run.get('workload').metadata.annotations ?? {}).not.to.have.property(HOLD);
          expect(run.status.phase).to.equal('Healthy');
        },
      );
    }
  }
});

describe('explorer: an edit that gets past admission in mid-release', () => {
  const EDITS = {
    style: restyle('blueGreen'),
    routings: (rollout) => delete strategyIn(rollout).trafficRoutings,
    workloadRef: ({ spec }) => (spec.workloadRef.name = 'other'),
  };
  for (const [field, change] of Object.entries(EDITS)) {
    for (const [exit, tag] of [
      ['Promoted', 'v2'],
      ['RolledBack', 'v1'],
    ]) {
      it(`of ${field}: the release is ${exit} as it began`, async () => {
        const script = async (run) => {
          await run.reachPause('v2', 1);
          const { spec } = run.get('rollout');
          // The oracles read the spec, so the edit is shown to the controller alone.
          edited = true;
          await run.edit('rollout', ({ metadata }) => (metadata.labels = { edited: 'true' }));
          await run.rest();
          expect([run.tags().join(), run.status.canaryWeight]).to.deep.equal(['v1,v1,v2,v2', 50]);
          if (tag === 'v2') run.approve();
          else await run.deploy('v1');
          await run.until('the end', ({ history }) => history);
          edited = false;
          await run.edit('rollout', (draft) =>
            Object.assign(draft, { spec, metadata: { ...draft.metadata, labels: {} } }),
          );
          await run.expectEnd(tag, { outcomes: [exit] });
        };
        let edited = false;
        const get = (cluster) => (type, name) => {
          const object = cluster.get(type, name);
          if (!edited || type.kind !== 'Rollout' || !object.status.position) return object;
          const shown = structuredClone(object);
          change(shown);
          return shown;
        };
        await play({
          options: { wrap: (cluster) => Object.assign(Object.create(cluster), { get: get(cluster) }) },
          script,
        });
      });
    }
  }
});
