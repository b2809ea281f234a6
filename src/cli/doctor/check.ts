import type { KubeClient } from '../../kube/client.js';

export interface Patient {
  client: KubeClient;
  /** Of the Rollouts. Unset for every namespace. */
  namespace: string | undefined;
  controllerNamespace: string;
}

export interface Finding {
  /** Skipped means that it could not be checked. */
  result: 'ok' | 'warning' | 'failed' | 'skipped';
  message: string;
}

/** Each line of the report is about the check's subject, unless it names another. */
export type Check = (patient: Patient) => Promise<(Finding & { subject?: string })[]>;

export function found(result: Finding['result'], message: string): Finding[] {
  return [{ result, message }];
}

export function someOf(items: string[], most: number): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}
