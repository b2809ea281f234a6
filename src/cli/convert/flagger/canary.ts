import type { RoutingSpec } from '../../../core/api/spec.js';
import { SERVICES } from '../../../core/objects/kinds.js';
import type { Conversion } from '../conversion.js';
import { noPause, replaceByApproval, rolloutOf, type Draft } from '../draft.js';
import { quoted } from '../field.js';
import { isGenerated } from '../objects.js';
import { GRACE_PERIOD_SECONDS } from '../routes.js';
import { addAnalysis } from './analysis.js';
import { providerOf, routerFor } from './routers/registry.js';
import type { Router } from './routers/router.js';
import { apexOf, type Apex } from './service.js';
import { targetOf } from './target.js';
import { isGate } from './webhooks.js';

function routingOf(conversion: Conversion, apex: Apex, router: Router | undefined): RoutingSpec {
  const name = `${apex.name}-canary`;
  const own = conversion.find(SERVICES, name);
  return {
    service: apex.name,
    // Otherwise Sluice generates one of that name, as Flagger did.
    canaryService: own && !isGenerated(own.value) ? name : undefined,
    gracePeriodSeconds: GRACE_PERIOD_SECONDS,
    ...router?.route?.(conversion, apex),
    canaryMetadata: apex.field.get('canary').metadata(),
  };
}

export function convertCanary(conversion: Conversion, flag: string | undefined): object {
  const spec = conversion.root.get('spec');
  const provider = providerOf(conversion, spec, flag);
  const router = routerFor(provider);
  const target = targetOf(conversion);
  const apex = apexOf(conversion, target.workloadRef.name, target.workload);
  const routing = routingOf(conversion, apex, router);
  const draft: Draft = {
    ...target,
    style: 'partition',
    routings: [routing],
    steps: [{ step: { replicas: '100%', pause: noPause() }, checks: [] }],
    hooks: [],
    settings: { progressDeadlineSeconds: spec.get('progressDeadlineSeconds').positive(), abortOnDeadline: true },
    paused: spec.get('suspend').flag(),
  };
  // Its name until v1beta1.
  const analysis = spec.get(spec.keys().includes('analysis') ? 'analysis' : 'canaryAnalysis');
  if (spec.get('skipAnalysis').flag() || !analysis.isSet) {
    draft.routings = [];
    if (analysis.take())
      conversion.warn(
        analysis,
        'is left out because of skipAnalysis, so a release is a rolling update. To keep it, remove that and convert again',
      );
  } else {
    addAnalysis(conversion, draft, analysis, router, routing);
    if (!router)
      replaceByApproval(
        conversion,
        spec.get('provider'),
        draft.steps,
        `${quoted(provider)} is not among Sluice's providers, so the new pods get no traffic until the Service is switched. Point your routes at Service/${apex.name}`,
      );
  }
  const gate = draft.hooks.find(isGate);
  if (gate) {
    draft.settings.abortOnDeadline = undefined;
    conversion.warn(
      spec.get('progressDeadlineSeconds'),
      `no longer aborts a release, since it would also end the wait for the hook ${gate.name}. The Rollout turns Stalled instead`,
    );
  }
  for (const field of ['revertOnDeletion', 'metricsServer']) spec.get(field).take();
  for (const name of new Set([apex.name, target.workloadRef.name]))
    conversion.obsolete.set(`${name}-primary`, `Use ${name}`);
  return rolloutOf(conversion, draft);
}
