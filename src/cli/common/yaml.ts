import { stringify } from 'yaml';

/** YAML 1.1, as Kubernetes reads it: `on` and `1_000` need quotes there. */
export function toYaml(value: object): string {
  return stringify(value, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 });
}
