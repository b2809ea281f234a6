import type { DraftStep } from '../draft.js';
import type { Conversion } from '../conversion.js';
import type { Field } from '../field.js';
import type { AnalysisUse } from './analysis.js';
import type { Strategy } from './strategy.js';
import { releaseService } from './services.js';
import type { Workload } from './workload.js';
import { GRACE_PERIOD_SECONDS } from '../routes.js';

const SCALE_DOWN_DELAY_SECONDS = 30;

export function blueGreenOf(conversion: Conversion, field: Field, workload: Workload): Strategy {
  const roles = { stable: field.get('activeMetadata'), canary: field.get('previewMetadata') };
  const [service, canaryService] = ['activeService', 'previewService'].map((key) =>
    releaseService(conversion, field.get(key), roles, workload.object),
  );
  const preview = field.get('previewReplicaCount').positive();
  const steps: DraftStep[] = [];
  const analyses: AnalysisUse[] = [];
  const addStep = (replicas: number | string, traffic: string, duration: number | undefined): DraftStep => {
    const step = { step: { replicas, traffic, pause: { duration } }, checks: [] };
    steps.push(step);
    return step;
  };
  // An analysis has a step of its own, or its checks would go on through the pause.
  const addAnalysis = (key: string, replicas: number | string, traffic: string, when: AnalysisUse['when']): void => {
    if (field.get(key).isSet) analyses.push({ field: field.get(key), steps: [addStep(replicas, traffic, 0)], when });
  };

  addAnalysis('prePromotionAnalysis', preview ?? '100%', '0%', 'BeforeTraffic');
  const seconds = field.get('autoPromotionSeconds').integer() ?? 0;
  addStep(preview ?? '100%', '0%', field.get('autoPromotionEnabled').flag() === false ? undefined : seconds);
  addAnalysis('postPromotionAnalysis', '100%', '100%', 'BeforePromotion');
  addStep('100%', '100%', field.get('scaleDownDelaySeconds').integer() ?? SCALE_DOWN_DELAY_SECONDS);
  return {
    style: 'blueGreen',
    routings: [
      {
        service: service ?? field.get('activeService').requiredText(),
        canaryService,
        gracePeriodSeconds: GRACE_PERIOD_SECONDS,
      },
    ],
    steps,
    analyses,
    roles,
    unpinnedServices: [],
  };
}
