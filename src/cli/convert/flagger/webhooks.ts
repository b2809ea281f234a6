import { destinationOf } from '../../../core/api/destination.js';
import type { Hook } from '../../../core/api/hooks.js';
import type { Conversion } from '../conversion.js';
import { addHook, addNotification, type Draft } from '../draft.js';
import { MAX_INT, quoted, type Field } from '../field.js';
import { shortName } from '../names.js';
import type { MetricContext } from './metrics.js';

const MAX_TIMEOUT_SECONDS = 300;

interface Point {
  when: Hook['when'];
  /** Whether a failure counts towards the threshold. Otherwise Flagger waits, or only logs it. */
  counts?: boolean;
  change?: string;
}

const POINTS = new Map<string, Point>(
  Object.entries<Point>({
    'confirm-rollout': { when: 'BeforeRelease' },
    'pre-rollout': { when: 'BeforeTraffic', counts: true },
    // A DuringStep hook holds nothing up, so a release could end while this one still fails.
    rollout: { when: 'AfterStep', counts: true, change: 'is called once after each step, and not in every round' },
    'confirm-traffic-increase': { when: 'BeforeStep' },
    'confirm-promotion': { when: 'BeforePromotion' },
    'post-rollout': {
      when: 'Cleanup',
      change: 'is called at every end of a release and when the Rollout is deleted, and is retried for 300s',
    },
  }),
);

const LOAD: Point = { when: 'DuringStep', counts: true };

export function isGate({ when, failureLimit }: Hook): boolean {
  return when !== 'Cleanup' && failureLimit === undefined;
}

/** Sluice knows a Service only by its full name, and calls any other host only if the administrator allows it. */
function urlOf(conversion: Conversion, field: Field): string {
  const { namespace = '' } = conversion;
  const text = field.requiredText();
  const url = URL.canParse(text) ? new URL(text) : field.refuse('is no URL');
  const [service, itsNamespace, ...zone] = url.hostname.replace(/\.$/, '').split('.');
  if (itsNamespace === namespace && ['', 'svc', 'svc.cluster.local'].includes(zone.join('.')))
    url.hostname = `${service ?? ''}.${namespace}.svc`;
  const destination = destinationOf(url.href, namespace, [url.hostname]);
  if (destination.kind === 'refused') field.refuse(destination.cause);
  if (destination.kind === 'service') return url.href;
  if (itsNamespace === undefined)
    conversion.warn(field, "names no namespace, so it meant Flagger's. Write it as NAME.NAMESPACE.svc");
  conversion.values.allowHost(url.host);
  conversion.warn(
    field,
    `is no Service of this namespace, so it needs hooks.allowedHosts from the values at the end. That opens ${quoted(url.host)} to every Rollout`,
  );
  return url.href;
}

function addEventHook(conversion: Conversion, draft: Draft, field: Field, name: string): void {
  addNotification(draft, field, { name, url: urlOf(conversion, field.get('url')) });
  field.take();
  conversion.warn(
    field,
    "becomes a notification, which has Sluice's own JSON with no metadata, and tells only of milestones",
  );
}

export function addWebhook(
  conversion: Conversion,
  draft: Draft,
  field: Field,
  { failureLimit, sides }: MetricContext,
): void {
  const [name, type] = [shortName(field.get('name').requiredText()), field.get('type').text() ?? 'rollout'];
  if (type === 'event') {
    addEventHook(conversion, draft, field, name);
    return;
  }
  if (type === 'rollback') field.refuse('aborts by succeeding, which no hook does. Have its owner run "sluice abort"');
  const metadata = field.get('metadata').labels();
  // The load tester starts such a command in the background, and answers at once.
  const makesLoad = type === 'rollout' && metadata?.cmd !== undefined && (metadata.type ?? 'cmd') === 'cmd';
  const { when, counts, change } = makesLoad ? LOAD : (POINTS.get(type) ?? field.get('type').refuse('is unknown'));
  const [timeout, attempts] = [field.get('timeout').seconds(), 1 + (field.get('retries').integer() ?? 0)];
  const url = urlOf(conversion, field.get('url'));
  if (change) conversion.warn(field, change);
  if ((timeout ?? 0) > MAX_TIMEOUT_SECONDS)
    conversion.warn(
      field.get('timeout'),
      `becomes ${MAX_TIMEOUT_SECONDS}s, the most for a request. A Job may take longer`,
    );
  if (Object.values(metadata ?? {}).some((text) => text.includes(`${sides.service}-primary`)))
    conversion.warn(
      field.get('metadata'),
      `names ${sides.service}-primary, which goes with the hand-over. Use ${sides.service}`,
    );
  conversion.leaveOut(field, { disableTLS: 'Sluice always verifies a certificate; see NODE_EXTRA_CA_CERTS' });
  // It is about Flagger's own alerts.
  field.get('muteAlert').flag();
  addHook(draft, field, {
    name,
    when,
    url,
    format: 'Flagger',
    timeoutSeconds: timeout ? Math.min(timeout, MAX_TIMEOUT_SECONDS) : undefined,
    failureLimit: counts ? Math.min(MAX_INT, (failureLimit + 1) * attempts - 1) : undefined,
    metadata,
  });
}
