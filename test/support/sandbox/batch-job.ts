/** The annotations that tell a sandbox's pod what to do, from their names without the prefix. */
export function behaviour(settings) {
  return Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [`sandbox.sluice.dev/${name}`, `${value}`]),
  );
}

/** The Job `web`, with `spec` and `pod` added to its spec and to its pod's. */
export function batchJob(settings, spec, pod) {
  const template = {
    metadata: { annotations: behaviour(settings) },
    spec: { restartPolicy: 'Never', containers: [{ name: 'test', image: 'test:v1' }], ...pod },
  };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { name: 'web' }, spec: { template, ...spec } };
}
