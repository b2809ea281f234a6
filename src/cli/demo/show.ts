import { setTimeout as sleep } from 'node:timers/promises';
import { ROLLOUTS } from '../../core/api/rollout.js';
import type { RolloutStatus } from '../../core/api/status.js';
import { copy } from '../../core/objects/json.js';
import type { Deployment } from '../../core/objects/kinds.js';
import type { Labels } from '../../core/objects/object.js';
import { ANALYSIS } from '../../core/release/verdicts.js';
import type { Load } from '../../sandbox/load.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { SAMPLE } from './sample.js';
import type { Screen } from './screen.js';
import { shareOf } from './tally.js';

const FRAME_MS = 100;
const LONGEST_ACT_MS = 120_000;

/** Plays the user's part, and shows what comes of it. */
export class Show {
  private version = 'v1';

  constructor(
    private readonly sandbox: Sandbox,
    private readonly deployment: Deployment,
    private readonly loads: { plain: Load; marked: Load },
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

  /** Counts grace periods down and measures each step while it is judged, until status meets `goal`. */
  async follow(goal: (status: RolloutStatus) => boolean): Promise<void> {
    let judged: { step: number; since: number } | undefined;
    for (const deadline = performance.now() + LONGEST_ACT_MS; ;) {
      await sleep(FRAME_MS);
      const status = (await this.sandbox.client.get(ROLLOUTS, SAMPLE))?.status;
      if (performance.now() > deadline)
        throw new Error(`the release is stuck: ${status?.message ?? 'it has no status'}`);
      if (!status) continue;
      const { waitingFor, currentStepIndex: step } = status;
      const judging = waitingFor?.reason === ANALYSIS && !status.position?.exit;
      if (judged && !(judging && step === judged.step)) this.measure(judged.step, judged.since);
      judged = judging ? { step, since: Date.parse(waitingFor.since) } : undefined;
      if (waitingFor?.until) {
        const label = `grace period of ${waitingFor.resource}`;
        this.screen.countdown(label, Math.max(0, Date.parse(waitingFor.until) - Date.now()));
      }
      if (goal(status)) return;
    }
  }

  private measure(step: number, since: number): void {
    const [plain = [], marked = []] = [this.loads.plain, this.loads.marked].map(({ samples }) =>
      samples.filter(({ sentAt }) => sentAt >= since),
    );
    const failed = [...plain, ...marked].filter(({ status }) => status === 500).length;
    const shares = `${shareOf(plain, this.version)}% of ${plain.length} requests, and ${shareOf(marked, this.version)}% of ${marked.length} with x-canary`;
    this.screen.line(
      `▶ Measured in step ${step}: ${this.version} served ${shares}${failed > 0 ? `; it failed ${failed}` : ''}`,
    );
  }
}
