import { expect } from 'chai';
import { DEPLOYMENT_STRATEGY, ORIGINAL } from '../../../src/core/api/keys.js';
import { applyPatch } from '../../../src/core/objects/apply-patch.js';
import { readPath } from '../../../src/core/objects/paths.js';
import { authoredField, HELD_FIELDS, heldBy, undoHold } from '../../../src/core/workloads/hold-record.js';
import { hold, holdAgain } from '../../../src/core/workloads/hold.js';
import { workloadStyleOf } from '../../../src/core/workloads/registry.js';
import { sample } from '../../support/sample.js';

const ROLLING = { type: 'RollingUpdate', rollingUpdate: { maxSurge: 3, maxUnavailable: 0 } };
const KINDS = {
  Deployment: {
    styles: ['canary', 'partition', 'blueGreen'],
    spec: { strategy: ROLLING },
    owned: { 'f:strategy': { 'f:type': {}, 'f:rollingUpdate': { 'f:maxSurge': {} } } },
  },
  'Deployment under its own Recreate': {
    styles: ['canary', 'partition', 'blueGreen'],
    spec: { strategy: { type: 'Recreate' } },
    owned: { 'f:strategy': { 'f:type': {} } },
  },
  CloneSet: {
    styles: ['cloneSet', 'blueGreenCloneSet'],
    spec: { minReadySeconds: 5, updateStrategy: { type: 'InPlaceIfPossible', partition: 1, maxUnavailable: 2 } },
    owned: { 'f:minReadySeconds': {}, 'f:updateStrategy': { 'f:type': {}, 'f:partition': {}, 'f:maxUnavailable': {} } },
  },
};

const rolloutIn = (style) => sample({ style }).rollout;
const styleNamed = (style) => workloadStyleOf(rolloutIn(style));
const owning = (manager, operation, spec) => ({
  manager,
  operation,
  fieldsType: 'FieldsV1',
  fieldsV1: { 'f:spec': spec },
});

function withImage(workload, image) {
  const next = structuredClone(workload);
  next.spec.template.spec.containers[0].image = image;
  return next;
}

/** The user's workload with a new image, and the same as the webhook admits it. */
function heldIn(style, { spec, owned }) {
  const { deployment } = sample({ style });
  Object.assign(deployment.spec, structuredClone(spec));
  deployment.status = { replicas: 4 };
  deployment.metadata.managedFields = [owning('user', 'Apply', owned)];
  const authored = withImage(deployment, 'web:v2');
  return { authored, held: hold(deployment, authored, rolloutIn(style)) };
}

const after = (workload, write) => (write ? applyPatch(workload, write.patch) : workload);

/** Undoes the hold, with Sluice as the only owner of `owned` once the values are back. */
function undone(workload, style, owned) {
  const restored = after(workload, undoHold(styleNamed(style), workload, 'web'));
  if (restored.metadata.annotations?.[ORIGINAL])
    restored.metadata.managedFields = [owning('user', 'Apply', {}), owning('sluice', 'Update', owned)];
  const last = after(restored, undoHold(styleNamed(style), restored, 'web'));
  expect(undoHold(styleNamed(style), last, 'web')).to.equal(undefined);
  return last;
}

function expectHeldFor(style, workload) {
  expect(heldBy(workload)).to.equal('web');
  for (const [path, value] of Object.entries(styleNamed(style).heldFields))
    expect(readPath(workload.spec, path), path).to.deep.equal(value);
  expect(holdAgain(styleNamed(style), workload, 'web'), 'a further write').to.equal(undefined);
}

describe('a hold', () => {
  it('may restore every field that a style takes over', () => {
    const others = ['statefulSet', 'daemonSet', 'advancedStatefulSet', 'advancedDaemonSet'];
    for (const { type, heldFields } of [...Object.values(KINDS).flatMap(({ styles }) => styles), ...others].map(
      styleNamed,
    )) {
      const listed = HELD_FIELDS.filter(({ types }) => types.includes(type)).flatMap(({ paths }) => paths);
      expect(listed, type.kind).to.include.members(Object.keys(heldFields));
    }
  });

  it('opens a record of format 1', () => {
    const { authored, held } = heldIn('partition', KINDS.Deployment);
    const { owned } = KINDS.Deployment;
    const owners = { strategy: [{ manager: 'user', operation: 'Apply', fields: owned['f:strategy'] }] };
    const stored = { version: 1, rollout: 'web', values: { strategy: ROLLING }, owners };
    expect(JSON.parse(held.metadata.annotations[ORIGINAL])).to.deep.equal(stored);
    held.metadata.annotations[ORIGINAL] = JSON.stringify(stored);
    const { spec, metadata } = undone(held, 'partition', owned);
    expect([spec, metadata.managedFields]).to.deep.equal([authored.spec, authored.metadata.managedFields]);
  });

  it('restores no value and no owner that a forged record names outside the held fields', () => {
    const { authored, held } = heldIn('partition', KINDS.Deployment);
    const record = JSON.parse(held.metadata.annotations[ORIGINAL]);
    Object.assign(record.values, { 'template.spec.serviceAccountName': 'admin', replicas: 0, minReadySeconds: 9 });
    record.owners.template = [{ manager: 'other', operation: 'Apply', fields: {} }];
    held.metadata.annotations[ORIGINAL] = JSON.stringify(record);
    const { spec, metadata } = undone(held, 'partition', { ...KINDS.Deployment.owned, 'f:template': {} });
    expect([spec, metadata.managedFields]).to.deep.equal([authored.spec, authored.metadata.managedFields]);
    const resumed = hold(held, { ...held, spec: { ...held.spec, paused: false } }, undefined);
    expect(resumed.spec).to.deep.equal(authored.spec);
  });

  it("is undone under another style with the user's strategy untouched", () => {
    const { authored, held } = heldIn('canary', KINDS.Deployment);
    expect(undone(held, 'partition', {}).spec).to.deep.equal(authored.spec);
  });
});

for (const [kind, options] of Object.entries(KINDS)) {
  describe(`a change of style on a held ${kind}`, () => {
    for (const [from, to] of options.styles.flatMap((a) => options.styles.map((b) => [a, b]))) {
      const [fromPaths, toPaths] = [from, to].map((style) => Object.keys(styleNamed(style).heldFields));
      const alike = `${fromPaths}` === `${toPaths}`;

      it(`${alike ? 'needs no write' : 'takes one write'} from ${from} to ${to}, and loses nothing`, () => {
        const { authored, held } = heldIn(from, options);
        const write = holdAgain(styleNamed(to), held, 'web');
        expect(write === undefined).to.equal(alike);
        const again = after(held, write);
        expectHeldFor(to, again);
        expect(again.spec).to.deep.equal(heldIn(to, options).held.spec);
        expect(again.metadata.annotations[DEPLOYMENT_STRATEGY]).to.equal(
          heldIn(to, options).held.metadata.annotations[DEPLOYMENT_STRATEGY],
        );
        for (const path of toPaths)
          expect(authoredField(again, 'web', path)).to.deep.equal(readPath(authored.spec, path));
        const { spec, metadata } = undone(again, to, options.owned);
        expect([spec, metadata.annotations ?? {}]).to.deep.equal([authored.spec, {}]);
        if (!alike) expect(metadata.managedFields).to.deep.equal(authored.metadata.managedFields);
      });

      it(`loses nothing if the webhook sees a newer template first, from ${from} to ${to}`, () => {
        const { authored, held } = heldIn(from, options);
        const newer = hold(held, withImage(held, 'web:v3'), rolloutIn(to));
        const again = after(newer, holdAgain(styleNamed(to), newer, 'web'));
        expectHeldFor(to, again);
        expect(undone(again, to, options.owned).spec).to.deep.equal(withImage(authored, 'web:v3').spec);
      });

      for (const [how, text] of Object.entries(from === 'canary' ? {} : { removed: undefined, garbled: '{' })) {
        it(`settles from ${from} to ${to} with its record ${how}, and takes none of our values for the user's`, () => {
          const { held } = heldIn(from, options);
          held.metadata.annotations[ORIGINAL] = text;
          const write = holdAgain(styleNamed(to), held, 'web');
          expect(write === undefined).to.equal(alike);
          const again = after(held, write);
          expectHeldFor(to, again);
          const { spec, metadata } = undone(again, to, options.owned);
          for (const path of fromPaths) expect(readPath(spec, path), path).to.equal(undefined);
          expect(metadata.annotations ?? {}).to.deep.equal({});
        });
      }
    }
  });
}
