import type { Provisions } from '../core/reconcile/admit.js';
import type { Install } from './admission/webhooks.js';
import type { PrometheusOptions } from './external/prometheus.js';
import type { ConfiguredSources } from './external/sources/sources.js';
import type { Address } from './http-server.js';

export const LEASE_NAME = 'sluice';

export interface ControllerOptions extends Install, Provisions, PrometheusOptions {
  kubeconfig?: string;
  sources: ConfiguredSources;

  /** Exactly one of these two is set. */
  webhookUrl?: URL;
  webhookService?: string;
  webhookBindAddress?: Address;
  webhookCertDir?: string;
  metricsBindAddress: Address;
  healthProbeBindAddress: Address;
  leaderElect?: boolean;
  rolloutWorkers: number;
  leaseSeconds: number;
  shutdownDelaySeconds: number;
}
