import { readPath } from '../../core/objects/paths.js';
import { truncatedList } from './truncated-list.js';

/** Kustomize's hash, a part of a hexadecimal one, or a version number. */
const CHANGING_SUFFIX = /[-.](?:[24-9b-dfghkmt]{10}|(?=[a-f]{0,63}\d)[\da-f]{6,64}|v\d{1,9})$/;
/** Kubernetes keeps this one in every namespace. */
const CLUSTER_CA = 'ConfigMap/kube-root-ca.crt';
const MAX_NAMED = 3;

const inContainers = (path: string): string[] => [`containers.*.${path}`, `initContainers.*.${path}`];

/** Dotted paths in a pod's spec, in which `*` is every item of a list. */
const REFERENCES = {
  ConfigMap: [
    'volumes.*.configMap.name',
    'volumes.*.projected.sources.*.configMap.name',
    ...inContainers('envFrom.*.configMapRef.name'),
    ...inContainers('env.*.valueFrom.configMapKeyRef.name'),
  ],
  Secret: [
    'volumes.*.secret.secretName',
    'volumes.*.projected.sources.*.secret.name',
    ...inContainers('envFrom.*.secretRef.name'),
    ...inContainers('env.*.valueFrom.secretKeyRef.name'),
  ],
};

function textsAt(value: unknown, [key, ...rest]: string[]): string[] {
  if (key === undefined) return typeof value === 'string' ? [value] : [];
  if (key !== '*') return textsAt(readPath(value, [key]), rest);
  return Array.isArray(value) ? value.flatMap((item) => textsAt(item, rest)) : [];
}

/** The ConfigMaps and Secrets, as `Kind/name`, that a workload's pods read under a name that stays the same. */
export function fixedConfiguration(workload: unknown): string[] {
  const pod = readPath(workload, 'spec.template.spec');
  const all = Object.entries(REFERENCES).flatMap(([kind, paths]) =>
    paths.flatMap((path) => textsAt(pod, path.split('.'))).map((name) => `${kind}/${name}`),
  );
  return [...new Set(all)].filter((each) => each !== CLUSTER_CA && !CHANGING_SUFFIX.test(each));
}

/** Undefined if there is none of these. */
export function configurationNote(fixed: string[]): string | undefined {
  const [first] = fixed;
  if (!first) return undefined;
  const names = `${truncatedList(fixed, MAX_NAMED)} ${fixed.length > 1 ? 'have fixed names' : 'has a fixed name'}`;
  const example = `${first.slice(first.indexOf('/') + 1)}-5f8c7d9b`;
  return `${names}, so a change there reaches the stable pods too, and an abort does not undo it. To release it with the pods, put a hash of the content in the name, such as ${example}; see docs/how-to/gitops.md#configuration`;
}
