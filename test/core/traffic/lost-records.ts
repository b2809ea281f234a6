import { expect } from 'chai';
import { proxyRules } from '../../../src/simulator/routes.js';
import { playOnce } from './play-once.js';

const LOSSES = { removed: undefined, garbled: '{' };
const isRecordKey = (key) => key.startsWith('undo.sluice.dev/') || key === 'sluice.dev/origin';

/** The simulator does not track who wrote a field. */
function asWrittenByUs({ spec, metadata: { annotations } }) {
  const fields = (value) =>
    Object.fromEntries(
      Object.entries(value?.constructor === Object ? value : {}).map(([key, member]) => [`f:${key}`, fields(member)]),
    );
  return [{ manager: 'sluice', operation: 'Update', fieldsV1: fields({ spec, metadata: { annotations } }) }];
}

/** Takes every record off the Services and routes, and resolves to the objects that had one. */
async function loseRecords(run, text) {
  const recorded = run.store
    .all()
    .filter(
      ({ kind, metadata }) =>
        !['Deployment', 'ReplicaSet'].includes(kind) && Object.keys(metadata.annotations ?? {}).some(isRecordKey),
    );
  for (const { apiVersion, kind, metadata } of recorded) {
    await run.tamper({ apiVersion, kind }, metadata, (draft) => {
      for (const key of Object.keys(metadata.annotations).filter(isRecordKey)) draft.metadata.annotations[key] = text;
      draft.metadata.managedFields = asWrittenByUs(draft);
    });
  }
  return recorded;
}

/** Someone removes or garbles all of Sluice's records in mid-release, which then goes on or ends at once. */
export function describeLostRecords(options) {
  const scriptedInPlace = options.reroute !== undefined;
  for (const [loss, text] of Object.entries(LOSSES)) {
    for (const end of ['v2', 'v1']) {
      playOnce(`says what is lost with records that are ${loss}, and ends on ${end}`, options, async (run) => {
        await run.reachPause('v2', 1);
        await run.rest();
        const recorded = await loseRecords(run, text);
        await (end === 'v1' ? run.deploy('v1') : run.approve());
        await run.sleep(60_000);
        if (scriptedInPlace) {
          expect(run.condition('Stalled').message).to.include('cannot be undone. Apply the resource again');
          expect(run.simulator.proxy.losses()).to.deep.equal([]);
          await run.reapply('route');
        }
        await run.rest();

        const warnings = run.reports.filter(({ kind }) => kind === 'warning').map(({ message }) => message);
        // Nothing is lost with the record of an object that is about to be deleted.
        const kept = recorded.filter(({ metadata }) => end === 'v2' || !metadata.labels?.['sluice.dev/rollout']);
        for (const { kind, metadata } of kept)
          expect(warnings.filter((each) => each.includes('removed or garbled')).join()).to.include(
            `${kind}/${metadata.name}`,
          );

        const targets = proxyRules(run.store).flatMap((rule) => rule.targets);
        expect([run.status.phase, run.tags(), targets.map(({ service }) => service)]).to.deep.equal([
          'Healthy',
          [end, end],
          ['web'],
        ]);
        expect(run.simulator.proxy.losses()).to.deep.equal([]);
        for (const which of ['service', 'extra']) expect(run.get(which)?.spec).to.deep.equal(run.authored[which]?.spec);
        expect(
          JSON.stringify(run.store.all().map(({ metadata }) => [metadata.labels, metadata.annotations])),
        ).not.to.match(/undo\.sluice|sluice\.dev\/rollout"/);
      });
    }
  }
}
