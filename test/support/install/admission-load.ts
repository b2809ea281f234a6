import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { ROLLOUTS } from '../../../src/core/api/rollout.js';
import { sample } from '../sample.js';

/** Runs `action` while dry runs go through the validating webhook, and expects every one to be admitted. */
export async function expectNoFailedAdmission(client, namespace, action) {
  const { rollout } = sample();
  rollout.metadata = { namespace, name: 'dry-run' };
  rollout.spec.workloadRef.name = rollout.spec.strategy.canary.trafficRoutings[0].service = 'dry-run';
  const failures = [];
  let [sent, running] = [0, true];
  const send = async () => {
    for (; running; sent++) {
      await client.create(ROLLOUTS, rollout, { dryRun: true }).catch((error) => failures.push(error.message));
      await sleep(50);
    }
  };
  // Several at once, so that the API server opens new connections and checks the certificate again.
  const senders = [send(), send(), send()];
  try {
    await action();
  } finally {
    running = false;
    await Promise.all(senders);
  }
  expect(sent, 'reviews').to.be.above(10);
  expect(failures).to.deep.equal([]);
}
