import { describeErrors } from '../../core/api/field-error.js';
import { servicesOf, type Rollout } from '../../core/api/rollout.js';
import { conflictErrors } from '../../core/api/validate.js';
import { filesIn } from '../common/manifests/files.js';
import { ManifestError, readManifestFile, type Manifest } from '../common/manifests/manifests.js';
import { paint } from '../common/terminal.js';
import { checkRollout, isMeantAsRollout } from './check-rollout.js';
import { ConfigurationCheck } from './configuration.js';
import { describeFinding, findingOf, type Finding } from './findings.js';
import { GrpcCheck } from './grpc.js';
import { isMeantAsPolicy, PolicyFiles } from './policy-files.js';

const TONES = { error: 'bad', warning: 'attention', note: 'idle' } as const;

export interface Report {
  rollouts: number;
  policies?: number;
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

/** Finds the Rollouts that name the same workload or Service. */
class ConflictCheck {
  private readonly valid = new Map<string, Rollout[]>();

  add(manifest: Manifest, rollout: Rollout): Finding[] {
    const keys = claimedNames(rollout);
    const othersAt = (key: string): Rollout[] =>
      (this.valid.get(key) ?? []).filter((other) => canConflict(rollout, other));
    const [conflict] = keys.flatMap(othersAt).flatMap((other) => conflictErrors(rollout, other));
    if (conflict) return [findingOf(manifest, 'error', describeErrors([conflict]))];
    for (const key of keys) this.valid.set(key, [...othersAt(key), rollout]);
    return [];
  }
}

export async function lint(paths: string[]): Promise<Report> {
  const [policies, conflicts] = [new PolicyFiles(), new ConflictCheck()];
  const acrossFiles = [new ConfigurationCheck(), new GrpcCheck()];
  // A Rollout waits for the last file, which may have its policy.
  const inOrder: (Finding[] | Manifest)[] = [];
  for (const path of filesIn(paths)) {
    const manifests = await readManifestFile(path).catch((error: unknown) => {
      if (!(error instanceof ManifestError)) throw error;
      inOrder.push([{ file: error.file, line: error.line, severity: 'error', message: error.reason }]);
      return [];
    });
    for (const manifest of manifests) {
      for (const check of acrossFiles) check.addObject(manifest);
      inOrder.push(isMeantAsRollout(manifest) && !isMeantAsPolicy(manifest) ? manifest : policies.add(manifest));
    }
  }
  const findingsOf = (manifest: Manifest): Finding[] => {
    const { rollout, findings } = checkRollout(manifest, policies);
    if (!rollout) return findings;
    for (const check of acrossFiles) check.addRollout(manifest, rollout);
    const notes = policies.describe(rollout).map((note) => findingOf(manifest, 'note', note));
    return [...findings, ...conflicts.add(manifest, rollout), ...notes];
  };
  const findings = inOrder.flatMap((each) =>
    (Array.isArray(each) ? each : findingsOf(each)).sort((a, b) => a.line - b.line),
  );
  const rollouts = inOrder.filter((each) => !Array.isArray(each)).length;
  // Empty input is an error, so that `helm template | sluice lint -` fails when the rendering does.
  if (rollouts + policies.count + findings.length === 0) throw new Error('there is no Rollout in the files');
  const counts = { rollouts, ...(policies.count > 0 && { policies: policies.count }) };
  return { ...counts, findings: [...findings, ...acrossFiles.flatMap((check) => check.findings())] };
}

export function reportText({ rollouts, policies, findings }: Report): string[] {
  const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
  const total = (noun: Finding['severity']): string =>
    counted(findings.filter(({ severity }) => severity === noun).length, noun);
  const ofPolicies = policies ? ` and ${policies} ${policies === 1 ? 'policy' : 'policies'}` : '';
  return [
    ...findings.map((finding) => paint(describeFinding(finding), TONES[finding.severity])),
    `${counted(rollouts, 'Rollout')}${ofPolicies} checked: ${total('error')}, ${total('warning')}.`,
  ];
}
