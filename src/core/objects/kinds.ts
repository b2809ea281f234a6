import type * as k8s from '@kubernetes/client-node';
import type { Plain } from './json.js';
import { resourceType, type Condition, type KubeObject, type LabelsAndAnnotations } from './object.js';

export type LabelSelector = Plain<k8s.V1LabelSelector>;
export type PodSpec = Plain<k8s.V1PodSpec>;

export interface PodTemplate {
  metadata?: LabelsAndAnnotations;
  spec?: PodSpec;
}

export type ContainerStatus = Pick<Plain<k8s.V1ContainerStatus>, 'name' | 'state' | 'lastState'> & {
  restartCount?: number;
};

export interface Pod extends KubeObject {
  spec: PodSpec;
  status?: Pick<Plain<k8s.V1PodStatus>, 'phase' | 'podIP' | 'podIPs'> & {
    conditions?: (Condition & { lastTransitionTime?: string })[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

export interface PodSetSpec extends Omit<Plain<k8s.V1ReplicaSetSpec>, 'template'> {
  template: PodTemplate;
}

export interface ReplicaSet extends KubeObject {
  spec: PodSetSpec;
  status?: Partial<Plain<k8s.V1ReplicaSetStatus>>;
}

export interface Deployment extends KubeObject {
  spec: PodSetSpec & Omit<Plain<k8s.V1DeploymentSpec>, 'template'>;
  status?: Plain<k8s.V1DeploymentStatus>;
}

export interface ControllerRevision extends KubeObject {
  data?: { spec?: { template?: Record<string, unknown> } };
}

export type JobSpec = Omit<Plain<k8s.V1JobSpec>, 'template'> & { template: PodTemplate };

export interface Job extends KubeObject {
  spec: JobSpec;
  status?: Pick<Plain<k8s.V1JobStatus>, 'active' | 'succeeded' | 'failed' | 'terminating'> & {
    conditions?: Condition[];
  };
}

export interface CronJob extends KubeObject {
  spec: { suspend?: boolean; jobTemplate: { metadata?: LabelsAndAnnotations; spec: JobSpec } };
}

export interface HorizontalPodAutoscaler extends KubeObject {
  spec: Plain<k8s.V2HorizontalPodAutoscalerSpec>;
  status?: Plain<k8s.V2HorizontalPodAutoscalerStatus>;
}

export interface PodDisruptionBudget extends KubeObject {
  spec: Plain<k8s.V1PodDisruptionBudgetSpec>;
}

export interface CoreEvent extends KubeObject, Omit<Plain<k8s.CoreV1Event>, keyof KubeObject | 'lastTimestamp'> {
  lastTimestamp?: string;
}

export interface Service extends KubeObject {
  spec: Plain<k8s.V1ServiceSpec>;
}

export type Endpoint = Plain<k8s.V1Endpoint>;

export interface EndpointSlice extends KubeObject {
  endpoints?: Endpoint[] | null;
}

export type IngressBackend = Plain<k8s.V1IngressBackend>;

export interface Ingress extends KubeObject {
  spec: Plain<k8s.V1IngressSpec>;
}

export interface PathModifier {
  type: string;
  replacePrefixMatch?: string;
}

export interface HttpFilter {
  type: string;
  urlRewrite?: { path?: PathModifier };
  requestRedirect?: { path?: PathModifier };
  responseHeaderModifier?: { set?: ValueMatch[]; add?: ValueMatch[]; remove?: string[] };
  requestMirror?: { backendRef?: BackendRef; percent?: number };
}

export interface BackendRef {
  name: string;
  group?: string;
  kind?: string;
  namespace?: string;
  port?: number;
  weight?: number;
  filters?: HttpFilter[];
}

export interface ValueMatch {
  name: string;
  value: string;
  type?: string;
}

export interface HttpMatch {
  path?: { type?: string; value?: string };
  method?: string;
  headers?: ValueMatch[];
  queryParams?: ValueMatch[];
}

export interface HttpRule {
  name?: string;
  matches?: HttpMatch[];
  filters?: HttpFilter[];
  backendRefs?: BackendRef[];
}

export interface ParentRef {
  name: string;
  group?: string;
  kind?: string;
  namespace?: string;
  sectionName?: string;
  port?: number;
}

export interface HttpRoute extends KubeObject {
  spec: { parentRefs?: ParentRef[]; hostnames?: string[]; rules?: HttpRule[] };
  status?: { parents?: { parentRef: ParentRef; conditions?: Condition[] }[] };
}

export interface Gateway extends KubeObject {
  spec: { gatewayClassName: string };
  status?: { conditions?: Condition[] };
}

export interface GatewayClass extends KubeObject {
  status?: { supportedFeatures?: (string | { name: string })[] };
}

/** The label that ties an EndpointSlice to its Service. */
export const SERVICE_NAME = 'kubernetes.io/service-name';

export const NAMESPACES = resourceType('v1', 'Namespace', 'namespaces');
export const PODS = resourceType<Pod>('v1', 'Pod', 'pods');
export const SERVICES = resourceType<Service>('v1', 'Service', 'services');
export const EVENTS = resourceType<CoreEvent>('v1', 'Event', 'events');
export const DEPLOYMENTS = resourceType<Deployment>('apps/v1', 'Deployment', 'deployments');
export const REPLICA_SETS = resourceType<ReplicaSet>('apps/v1', 'ReplicaSet', 'replicasets');
export const CONTROLLER_REVISIONS = resourceType<ControllerRevision>(
  'apps/v1',
  'ControllerRevision',
  'controllerrevisions',
);
export const JOBS = resourceType<Job>('batch/v1', 'Job', 'jobs');
export const CRON_JOBS = resourceType<CronJob>('batch/v1', 'CronJob', 'cronjobs');
export const HORIZONTAL_POD_AUTOSCALERS = resourceType<HorizontalPodAutoscaler>(
  'autoscaling/v2',
  'HorizontalPodAutoscaler',
  'horizontalpodautoscalers',
);
export const POD_DISRUPTION_BUDGETS = resourceType<PodDisruptionBudget>(
  'policy/v1',
  'PodDisruptionBudget',
  'poddisruptionbudgets',
);
export const ENDPOINT_SLICES = resourceType<EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice', 'endpointslices');
export const HTTP_ROUTES = resourceType<HttpRoute>('gateway.networking.k8s.io/v1', 'HTTPRoute', 'httproutes');
export const GRPC_ROUTES = resourceType<HttpRoute>(HTTP_ROUTES.apiVersion, 'GRPCRoute', 'grpcroutes');
export const TCP_ROUTES = resourceType<HttpRoute>(HTTP_ROUTES.apiVersion, 'TCPRoute', 'tcproutes');
export const TLS_ROUTES = resourceType<HttpRoute>(HTTP_ROUTES.apiVersion, 'TLSRoute', 'tlsroutes');
export const GATEWAYS = resourceType<Gateway>(HTTP_ROUTES.apiVersion, 'Gateway', 'gateways');
export const GATEWAY_CLASSES = resourceType<GatewayClass>(HTTP_ROUTES.apiVersion, 'GatewayClass', 'gatewayclasses');
export const INGRESSES = resourceType<Ingress>('networking.k8s.io/v1', 'Ingress', 'ingresses');
