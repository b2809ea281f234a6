import { setTimeout as sleep } from 'node:timers/promises';
import { releaseOf } from '../../core/api/position.js';
import { ROLLOUTS } from '../../core/api/rollout.js';
import type { RolloutStatus } from '../../core/api/status.js';
import { copy } from '../../core/objects/json.js';
import type { Deployment } from '../../core/objects/kinds.js';
import type { Labels } from '../../core/objects/object.js';
import { ANALYSIS } from '../../core/release/checks.js';
import type { Load } from '../../sandbox/load.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { percentServedBy } from './request-stats.js';
import { SAMPLE } from './sample.js';
import type { Screen } from './screen.js';

const POLL_MS = 100;
const TIMEOUT_MS = 120_000;

/** Changes the sample's Deployment as a user would, and prints the progress of the release. */
export class SampleRelease {
  private version = 'v1';

  constructor(
    private readonly sandbox: Sandbox,
    private readonly deployment: Deployment,
    private readonly loads: { plain: Load; withHeader: Load },
    private readonly screen: Screen,
  ) {}

  async deploy(version: string, annotations?: Labels): Promise<void> {
    const deployment = copy(this.deployment);
    const { template } = deployment.spec;
    for (const container of template.spec?.containers ?? []) container.image = `web:${version}`;
    template.metadata = { ...template.metadata, annotations };
    this.version = version;
    await this.sandbox.apply([deployment], { namespace: SAMPLE.namespace });
  }

  /** Until status meets `goal`, counts grace periods down and prints the traffic measured in each step's analysis. */
  async follow(goal: (status: RolloutStatus) => boolean): Promise<void> {
    let analysed: { step: number; since: number } | undefined;
    for (const deadline = performance.now() + TIMEOUT_MS; ;) {
      await sleep(POLL_MS);
      const rollout = await this.sandbox.client.get(ROLLOUTS, SAMPLE);
      const status = rollout?.status;
      if (performance.now() > deadline)
        throw new Error(`the release is stuck: ${status?.message ?? 'it has no status'}`);
      if (!status) continue;
      const { waitingFor, currentStepIndex: step } = status;
      const analysing = waitingFor?.reason === ANALYSIS && releaseOf(rollout).stage === 'Stepping';
      if (analysed && !(analysing && step === analysed.step)) this.printMeasurements(analysed.step, analysed.since);
      analysed = analysing ? { step, since: Date.parse(waitingFor.since) } : undefined;
      if (waitingFor?.until) {
        const label = `grace period of ${waitingFor.resource}`;
        this.screen.countdown(label, Math.max(0, Date.parse(waitingFor.until) - Date.now()));
      }
      if (goal(status)) return;
    }
  }

  private printMeasurements(step: number, since: number): void {
    const [plain = [], withHeader = []] = [this.loads.plain, this.loads.withHeader].map(({ samples }) =>
      samples.filter(({ sentAt }) => sentAt >= since),
    );
    const failed = [...plain, ...withHeader].filter(({ status }) => status === 500).length;
    const shares = `${percentServedBy(plain, this.version)}% of ${plain.length} requests, and ${percentServedBy(withHeader, this.version)}% of ${withHeader.length} with x-canary`;
    this.screen.line(
      `▶ Measured in step ${step}: ${this.version} served ${shares}${failed > 0 ? `; it failed ${failed}` : ''}`,
    );
  }
}
