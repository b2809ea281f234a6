import type { Draft } from '../draft.js';
import type { AnalysisUse } from './analysis.js';
import type { Roles } from './roles.js';

/** What either of Argo's strategies comes to. Its analyses wait, because their queries depend on the style. */
export interface Strategy extends Pick<Draft, 'style' | 'routings' | 'steps'> {
  analyses: AnalysisUse[];
  roles: Roles;
  unpinnedServices: string[];
  /** Istio tells the sides apart by subsets of one Service. */
  bySubset?: boolean;
}
