import { describeErrors } from '../../core/api/field-error.js';
import { servicesOf, type Rollout } from '../../core/api/rollout.js';
import { conflictErrors } from '../../core/api/validate.js';
import { filesIn } from '../common/manifests/files.js';
import { ManifestError, readManifestFile } from '../common/manifests/manifests.js';
import { paint } from '../common/terminal.js';
import { checkRollout, isMeantAsRollout } from './check-rollout.js';
import { ConfigurationCheck } from './configuration.js';
import { describeFinding, findingOf, type Finding } from './findings.js';
import { GrpcCheck } from './grpc.js';

const TONES = { error: 'bad', warning: 'attention', note: 'idle' } as const;

export interface Report {
  rollouts: number;
  findings: Finding[];
}

function canConflict({ metadata: a }: Rollout, { metadata: b }: Rollout): boolean {
  return a.namespace === b.namespace && a.name !== b.name;
}

/** Only Rollouts that share one of these need to be compared. */
function claimedNames(rollout: Rollout): string[] {
  const names = [rollout.spec.workloadRef.name, ...servicesOf(rollout)];
  return [...new Set(names)].map((name) => `${rollout.metadata.namespace ?? ''}/${name}`);
}

export async function lint(paths: string[]): Promise<Report> {
  const report: Report = { rollouts: 0, findings: [] };
  const valid = new Map<string, Rollout[]>();
  const acrossFiles = [new ConfigurationCheck(), new GrpcCheck()];
  for (const path of filesIn(paths)) {
    const manifests = await readManifestFile(path).catch((error: unknown) => {
      if (!(error instanceof ManifestError)) throw error;
      report.findings.push({ file: error.file, line: error.line, severity: 'error', message: error.reason });
      return [];
    });
    for (const manifest of manifests) for (const check of acrossFiles) check.addObject(manifest);
    for (const manifest of manifests.filter(isMeantAsRollout)) {
      report.rollouts++;
      const { rollout, findings } = checkRollout(manifest);
      if (rollout) {
        for (const check of acrossFiles) check.addRollout(manifest, rollout);
        const keys = claimedNames(rollout);
        const others = keys.flatMap((key) => valid.get(key) ?? []).filter((other) => canConflict(rollout, other));
        const [conflict] = others.flatMap((other) => conflictErrors(rollout, other));
        if (conflict) findings.push(findingOf(manifest, 'error', describeErrors([conflict])));
        else
          for (const key of keys)
            valid.set(key, [...(valid.get(key) ?? []).filter((other) => canConflict(rollout, other)), rollout]);
      }
      for (const finding of findings.sort((a, b) => a.line - b.line)) report.findings.push(finding);
    }
  }
  // Empty input is an error, so that `helm template | sluice lint -` fails when the rendering does.
  if (report.rollouts + report.findings.length === 0) throw new Error('there is no Rollout in the files');
  return { ...report, findings: [...report.findings, ...acrossFiles.flatMap((check) => check.findings())] };
}

export function reportText({ rollouts, findings }: Report): string[] {
  const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
  const total = (noun: Finding['severity']): string =>
    counted(findings.filter(({ severity }) => severity === noun).length, noun);
  return [
    ...findings.map((finding) => paint(describeFinding(finding), TONES[finding.severity])),
    `${counted(rollouts, 'Rollout')} checked: ${total('error')}, ${total('warning')}.`,
  ];
}
