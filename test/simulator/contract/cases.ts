import { apiServerContract } from './api-server.js';
import { autoscalerContract } from './autoscalers.js';
import { deploymentContract } from './deployments.js';
import { disruptionContract } from './disruptions.js';
import { jobContract } from './jobs.js';
import { podSetContract } from './pod-sets.js';
import { podContract } from './pods.js';
import { refusalContract } from './refusals.js';

/** What Sluice relies on in Kubernetes. `it(title, body)` must give each body a Namespace of its own. */
export function describeContract(it) {
  describe('autoscalers', () => autoscalerContract(it));
  describe('the API server', () => apiServerContract(it));
  describe('Deployments', () => deploymentContract(it));
  describe('StatefulSets and DaemonSets', () => podSetContract(it));
  describe('pods', () => podContract(it));
  describe('Jobs', () => jobContract(it));
  describe('disruptions', () => disruptionContract(it));
  describe('refused pods', () => refusalContract(it));
}
