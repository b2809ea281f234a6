import { isRecord } from '../../../core/objects/json.js';
import { SERVICES } from '../../../core/objects/kinds.js';
import { writePath } from '../../../core/objects/paths.js';
import type { Conversion } from '../conversion.js';
import type { Field } from '../field.js';
import { recordAt, recordsAt, textAt, type Json } from '../objects.js';

const SIDECARS = ['istio-proxy', 'envoy'];
const SELECTOR_LABELS = ['app', 'name', 'app.kubernetes.io/name'];
/** Flagger tells Flux to leave what it generates alone. */
const FOR_FLUX = ['kustomize.toolkit.fluxcd.io/reconcile', 'helm.toolkit.fluxcd.io/driftDetection'];

export interface Apex {
  name: string;
  port: number;
  /** The Canary's `service`. */
  field: Field;
}

function discoveredPorts(workload: Json | undefined, main: unknown[]): Json[] {
  const containers = recordsAt(workload, 'spec.template.spec.containers').filter(
    ({ name }) => !SIDECARS.includes(String(name)),
  );
  return containers.flatMap((container) =>
    recordsAt(container, 'ports').flatMap(({ name, containerPort, protocol }, index) => {
      if (main.includes(containerPort) || (name !== undefined && main.includes(name))) return [];
      return {
        name: name ?? `tcp-${textAt(container, 'name') ?? ''}-${index}`,
        port: containerPort,
        targetPort: containerPort,
        protocol,
      };
    }),
  );
}

/** Flagger puts these on the Service and on the route. */
export function addApexMetadata(object: Json, service: Field): void {
  for (const key of FOR_FLUX) writePath(object, ['metadata', 'annotations', key], undefined);
  for (const [part, entries] of Object.entries(service.get('apex').metadata() ?? {}))
    for (const [key, value] of Object.entries((entries as Json | undefined) ?? {}))
      writePath(object, ['metadata', part, key], value);
}

/** Writes the Service that Flagger generated, with the target's pods behind it. One in the files keeps its other fields. */
export function apexOf(conversion: Conversion, target: string, workload: Json | undefined): Apex {
  const field = conversion.root.get('spec', 'service');
  const name = field.get('name').text() ?? target;
  const port = field.get('port').positive(65_535) ?? field.get('port').refuse('is required');
  const named = field.get('targetPort').text() ?? String(port);
  const targetPort = /^\d+$/.test(named) ? Number(named) : named;
  const discovers = field.get('portDiscovery').flag();
  if (discovers && !workload)
    conversion.warn(field.get('portDiscovery'), "is left out: add the target's other ports to the Service");
  const others = discovers ? discoveredPorts(workload, [targetPort, port]) : [];
  const own = recordAt(conversion.find(SERVICES, name)?.value, 'spec');
  const { nodePort } = recordsAt(own, 'ports').find((each) => each.port === port) ?? {};
  const { matchLabels } = recordAt(workload, 'spec.selector');
  const service = conversion.put(SERVICES, name, {
    ...own,
    ...(field.get('headless').flag() && { clusterIP: 'None' }),
    trafficDistribution: field.get('trafficDistribution').text() ?? own.trafficDistribution,
    selector: isRecord(matchLabels) ? { ...matchLabels } : { app: target },
    ports: [
      {
        name: field.get('portName').text() ?? 'http',
        port,
        targetPort,
        appProtocol: field.get('appProtocol').text(),
        nodePort,
      },
      ...others,
    ],
  });
  // A ServiceMonitor may select it by the label that Flagger gave it.
  const label = SELECTOR_LABELS.find((key) => key in recordAt(service, 'spec.selector'));
  if (label) writePath(service, ['metadata', 'labels', label], name);
  addApexMetadata(field.get('port').becomes(service), field);
  // Sluice removes no metadata that others add.
  field.get('unmanagedMetadata').take();
  conversion.leaveOut(field, { primary: 'there is no primary Service any more' });
  return { name, port, field };
}
