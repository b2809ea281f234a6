import type { Style } from '../../core/api/workload-kinds.js';
import { digest } from '../../core/objects/json.js';
import { fitName } from '../../core/objects/object.js';

/** Makes a name of any text, with room for a suffix. Both rivals allow spaces and capitals where Sluice does not. */
export function shortName(text: string, length = 58): string {
  const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? ['unnamed'];
  return words.join('-').slice(0, length).replace(/-$/, '');
}

export function uniqueName(name: string, isTaken: (name: string) => boolean): string {
  let unique = name;
  for (let count = 2; isTaken(unique); count++) unique = `${name}-${count}`;
  return unique;
}

/** The name of the second Deployment, in the one style that has any. */
export function canaryDeploymentName(style: Style, rollout: string, workload: string): string | undefined {
  return style === 'canary' ? fitName(workload, `-${digest(rollout, 5)}`) : undefined;
}
