import { ROLLOUTS } from '../../core/api/rollout.js';
import { messageOf } from '../../core/objects/api-error.js';
import type { ObjectMeta } from '../../core/objects/object.js';
import type { KubeClient } from '../../kube/client.js';
import { backoffMs, pause } from '../../kube/pause.js';
import { REAPPLY_TO_ANY_KIND } from './reapply-rules.js';
import { PROBE_ANSWER, probeIn } from './review.js';
import {
  CONFIGURATION_TYPES,
  configurationOf,
  OUR_LABELS,
  POLICY_WEBHOOK,
  scopeOf,
  webhooksByKind,
  type Install,
  type WebhookConfiguration,
} from './webhooks.js';

/** The API server takes a moment to see a new configuration, so the first failures are not reported. */
const QUIET_ATTEMPTS = 5;

const LISTED_NAMESPACES = { key: 'kubernetes.io/metadata.name', operator: 'In' };
/** Otherwise AKS takes the selector over, and the next server-side apply conflicts. */
const KEEP_SELECTOR = { 'admissions.enforcer/disabled': 'true' };

/** The namespaces that an install has registered for, or undefined for all. AKS adds expressions of its own. */
export function registeredScope({ webhooks }: WebhookConfiguration): string[] | undefined {
  return webhooks?.[0]?.namespaceSelector?.matchExpressions?.find(
    ({ key, operator }) => key === LISTED_NAMESPACES.key && operator === LISTED_NAMESPACES.operator,
  )?.values;
}

/** Applies both webhook configurations, and leaves their CA bundle as it is. */
export async function applyWebhooks(
  client: KubeClient,
  install: Install,
  byKind: Record<string, object[]>,
  { labels, annotations, fieldManager }: Pick<ObjectMeta, 'labels' | 'annotations'> & { fieldManager?: string } = {},
): Promise<void> {
  const values = scopeOf(install);
  const namespaceSelector = values && { matchExpressions: [{ ...LISTED_NAMESPACES, values }] };
  const metadata = {
    ...configurationOf(install),
    labels: { ...OUR_LABELS, ...labels },
    annotations: values ? { ...KEEP_SELECTOR, ...annotations } : annotations,
  };
  for (const type of CONFIGURATION_TYPES) {
    const webhooks = byKind[type.kind]?.map((webhook) => {
      const failsOpen = values && 'name' in webhook && webhook.name === POLICY_WEBHOOK;
      return { ...webhook, namespaceSelector, ...(failsOpen && { failurePolicy: 'Ignore' }) };
    });
    const body = { apiVersion: type.apiVersion, kind: type.kind, metadata, webhooks };
    await client.patch(type, metadata, { type: 'apply', force: true, fieldManager, body });
  }
}

export function registerWebhooks(client: KubeClient, url: URL, install: Install): Promise<void> {
  return applyWebhooks(
    client,
    install,
    webhooksByKind((path) => ({ url: url.href.replace(/\/$/, '') + path }), REAPPLY_TO_ANY_KIND),
  );
}

/** Resolves once the API server really calls both configurations, which a dry run shows, or when `signal` aborts. */
export async function awaitWebhooks(
  client: KubeClient,
  namespace: string,
  signal: AbortSignal,
  onDelay: (reason: string) => void,
): Promise<void> {
  for (let attempt = 1; !signal.aborted; attempt++) {
    const answer = await client
      .create(ROLLOUTS, probeIn(namespace), { dryRun: true })
      .then(() => 'the API server did not call them', messageOf);
    if (answer.includes(PROBE_ANSWER)) return;
    if (attempt > QUIET_ATTEMPTS) onDelay(answer);
    await pause(backoffMs(attempt, 2000), signal);
  }
}
