import { readFileSync } from 'node:fs';

export interface AuditEntry {
  verb: string;
  /** Absent from requests such as discovery. */
  resource?: string;
  subresource?: string;
  namespace?: string;
  name?: string;
  code: number;
  /** The pod whose ServiceAccount token made the request. */
  pod?: string;
  /** In ms since the epoch, to the microsecond. */
  receivedAt: number;
}

interface AuditEvent {
  verb: string;
  user: { extra?: Record<string, string[]> };
  objectRef?: Pick<AuditEntry, 'resource' | 'subresource' | 'namespace' | 'name'>;
  responseStatus?: { code: number };
  requestReceivedTimestamp: string;
}

export function auditPolicy(user: string): object {
  return {
    apiVersion: 'audit.k8s.io/v1',
    kind: 'Policy',
    omitStages: ['RequestReceived', 'ResponseStarted'],
    rules: [
      { level: 'None', verbs: ['watch'] },
      { level: 'Metadata', users: [user] },
      { level: 'Metadata', userGroups: ['system:serviceaccounts'] },
    ],
  };
}

/** Makes a function that returns the requests in the order in which the API server received them. */
export function auditLogAt(path: string): () => AuditEntry[] {
  const entries: AuditEntry[] = [];
  let parsedBytes = 0;
  return () => {
    const unread = readFileSync(path).subarray(parsedBytes);
    const completeLines = unread.subarray(0, unread.lastIndexOf('\n') + 1);
    parsedBytes += completeLines.length;
    for (const line of completeLines.toString().split('\n').slice(0, -1)) entries.push(entryOf(JSON.parse(line)));
    return [...entries.sort((a, b) => a.receivedAt - b.receivedAt)];
  };
}

function entryOf(event: AuditEvent): AuditEntry {
  const { resource, subresource, namespace, name } = event.objectRef ?? {};
  const [seconds = '', fraction = '0'] = event.requestReceivedTimestamp.replace('Z', '').split('.');
  const receivedAt = Date.parse(`${seconds}Z`) + Number(`0.${fraction}`) * 1000;
  const pod = event.user.extra?.['authentication.kubernetes.io/pod-name']?.[0];
  const code = event.responseStatus?.code ?? 0;
  return { verb: event.verb, resource, subresource, namespace, name, code, pod, receivedAt };
}
