import { ROLLOUTS } from '../../core/api/rollout.js';
import { hasCode } from '../../core/objects/api-error.js';
import { NOT_INSTALLED } from '../common/rollouts.js';
import { table, type Tone } from '../common/terminal.js';
import { found, type Check, type Finding, type Patient } from './check.js';
import { checkCrds, checkLeader, checkRival, checkWebhooks } from './install.js';
import { checkControllerRights, checkOwnRights } from './permissions.js';
import { checkLeftovers, checkRollouts } from './rollouts.js';

const CHECKS: Record<string, Check> = {
  CRD: checkCrds,
  'Kruise Rollouts': checkRival,
  Webhooks: checkWebhooks,
  Leader: checkLeader,
  "Controller's rights": checkControllerRights,
  'Your rights': checkOwnRights,
  Leftovers: checkLeftovers,
  Rollouts: checkRollouts,
};

const TONES: Record<Finding['result'], Tone> = { ok: 'good', warning: 'attention', failed: 'bad', skipped: 'idle' };

export type Line = Finding & { subject: string };

export async function examine(patient: Patient): Promise<Line[]> {
  if (!(await patient.client.discover(ROLLOUTS.apiVersion, ROLLOUTS.kind)))
    return [{ subject: 'CRD', result: 'failed', message: NOT_INSTALLED }];
  const lines = Object.entries(CHECKS).map(async ([subject, check]) => {
    const findings = await check(patient).catch((error: unknown) => {
      if (!hasCode(error, 403)) throw error;
      return found('skipped', error.message);
    });
    return findings.map((finding) => ({ subject, ...finding }));
  });
  return (await Promise.all(lines)).flat();
}

export function examinationText(lines: Line[]): string[] {
  return table(lines.map(({ result, subject, message }) => [{ text: result, tone: TONES[result] }, subject, message]));
}
