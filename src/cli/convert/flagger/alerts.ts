import type { Notification } from '../../../core/api/hooks.js';
import type { Conversion } from '../conversion.js';
import { addNotification, causeWithin, type Draft } from '../draft.js';
import { Unconvertible, type Field } from '../field.js';
import { shortName } from '../names.js';
import { resolve } from './reference.js';

const FORMATS = new Map<string, Notification['format']>([
  ['slack', 'Slack'],
  ['msteams', 'Teams'],
]);

/** Any other severity hears of everything. */
const EVENTS = new Map<string, Notification['events']>([
  ['warn', ['AwaitingApproval', 'Aborted', 'Stalled']],
  ['error', ['Aborted', 'Stalled']],
]);

function addAlert(conversion: Conversion, draft: Draft, alert: Field): void {
  const reference = alert.get('providerRef');
  const { name: provider, spec } = resolve(conversion, reference, 'AlertProvider');
  const format =
    FORMATS.get(spec.get('type').requiredText()) ??
    reference.refuse('names an AlertProvider that is neither slack nor msteams');
  // The address is a credential, so it is not copied.
  spec.take();
  const secretName = spec.get('secretRef', 'name').text() ?? provider;
  const events = EVENTS.get(alert.get('severity').text() ?? '');
  addNotification(draft, alert, { name: shortName(alert.get('name').requiredText()), format, secretName, events });
  conversion.values.allowSecret(secretName);
  conversion.warn(
    alert,
    `needs the Secret ${secretName} in this namespace, labelled sluice.dev/hook-secret=true, with the webhook's address under the key url, and that host in hooks.allowedHosts. The webhook alone decides the channel`,
  );
}

export function addAlerts(conversion: Conversion, draft: Draft, alerts: Field): void {
  for (const alert of alerts.items()) {
    const failure = conversion.attempt(addAlert.bind(undefined, conversion, draft, alert));
    if (!(failure instanceof Unconvertible)) continue;
    alert.take();
    conversion.warn(alert, `is left out: ${causeWithin(alert, failure)}`);
  }
}
