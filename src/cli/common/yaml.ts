import { stringify } from 'yaml';

/** Writes YAML 1.1, because Kubernetes reads that version, in which `on` and `1_000` need quotes. */
export function toYaml(value: object): string {
  return stringify(value, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 });
}
