import { CANARY, POD_TEMPLATE_HASH } from '../../core/api/keys.js';
import { running } from '../../core/api/release.js';
import type { HistoryEntry } from '../../core/api/status.js';
import { omit } from '../../core/objects/json.js';
import type { ControllerRevision, Pod, PodTemplate, ReplicaSet } from '../../core/objects/kinds.js';
import { imagesOf, isLive, isReady } from '../../core/objects/pods.js';
import type { Facts } from '../../core/release/facts.js';
import { recordedTemplate } from '../../core/workloads/pod-set.js';
import { revisionNumber } from '../../core/workloads/replica-set-history.js';
import { templateRevision } from '../../core/workloads/template.js';

/** A pod template that Kubernetes still keeps. */
export interface KeptRevision {
  revision: string;
  /** Whether `name` is one that status or a pod's label gives it. */
  isCalled: (name: string) => boolean;
  template: PodTemplate;
  number: number;
}

export interface PodGroup {
  revision: string;
  role: 'stable' | 'new' | 'old';
  images: string[];
  ready: number;
  unready: number;
  terminating: number;
}

export type Release = HistoryEntry & { images: string[] };

function ofReplicaSet(replicaSet: ReplicaSet): KeptRevision {
  const { metadata, spec } = replicaSet;
  const revision = templateRevision(spec.template);
  const labels = omit(spec.template.metadata?.labels, POD_TEMPLATE_HASH);
  return {
    revision,
    isCalled: (name) => name === revision || name === metadata.labels?.[POD_TEMPLATE_HASH],
    template: { ...spec.template, metadata: { ...spec.template.metadata, labels } },
    number: revisionNumber(replicaSet),
  };
}

function ofControllerRevision(recorded: ControllerRevision & { revision?: number }): KeptRevision {
  const revision = recordedTemplate(recorded);
  return {
    revision,
    isCalled: (name) => name === revision || `-${recorded.metadata.name}`.endsWith(`-${name}`),
    template: omit(recorded.data?.spec?.template, '$patch'),
    number: recorded.revision ?? 0,
  };
}

/** Newest first. */
export function keptRevisions({ snapshot: { workload } }: Facts): KeptRevision[] {
  const kept = [...workload.replicaSets.map(ofReplicaSet), ...workload.revisions.map(ofControllerRevision)];
  return kept.sort((a, b) => b.number - a.number);
}

export function readiness({ ready, unready, terminating }: PodGroup): string {
  const live = ready + unready > 0 ? [`${ready}/${ready + unready} ready`] : [];
  return [...live, ...(terminating > 0 ? [`${terminating} terminating`] : [])].join(', ');
}

/** For a record from before status kept the images. */
function keptImages(facts: Facts, revision: string): string[] {
  const { workload } = facts;
  const template =
    revision === workload.revision
      ? workload.object?.spec.template
      : keptRevisions(facts).find((kept) => kept.revision === revision)?.template;
  return imagesOf(template?.spec);
}

export function releasedImages(facts: Facts): string[] | undefined {
  const release = running(facts.stored.release);
  return release && (release.images ?? keptImages(facts, release.revision));
}

export function historyOf(facts: Facts): Release[] {
  return facts.stored.records.history.map((entry) => ({
    ...entry,
    // That list is the controller's own note to the group.
    members: undefined,
    images: entry.images ?? keptImages(facts, entry.revision),
  }));
}

export function podGroups(facts: Facts): PodGroup[] {
  const { workload } = facts;
  const release = running(facts.stored.release);
  const kept = keptRevisions(facts);
  const identify = ({ metadata: { labels = {} } }: Pod): Pick<PodGroup, 'revision' | 'role'> => {
    const podHash = labels[workload.style.hashLabel] ?? '';
    const known = labels[CANARY] ? undefined : kept.find(({ isCalled }) => isCalled(podHash))?.revision;
    const revision = release && labels[CANARY] === release.id ? release.revision : (known ?? podHash);
    const stable = release?.stablePodHash ? podHash === release.stablePodHash : revision === workload.revision;
    const role = stable ? 'stable' : revision === release?.revision ? 'new' : 'old';
    return { revision: workload.publicRevision({ revision, podHash }), role };
  };
  const groups = new Map<string, PodGroup>();
  for (const pod of workload.pods) {
    const { revision, role } = identify(pod);
    const images = imagesOf(pod.spec);
    const group = groups.get(revision) ?? { revision, role, images, ready: 0, unready: 0, terminating: 0 };
    groups.set(revision, group);
    group[isReady(pod) ? 'ready' : isLive(pod) ? 'unready' : 'terminating']++;
  }
  const order = ['new', 'stable', 'old'];
  return [...groups.values()].sort((a, b) => order.indexOf(a.role) - order.indexOf(b.role));
}
