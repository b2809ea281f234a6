import { resourceType, type Condition, type KubeObject, type Labels, type LabelsAndAnnotations } from './object.js';

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export interface Container {
  name: string;
  image?: string;
  lifecycle?: { preStop?: { sleep?: { seconds: number }; exec?: { command?: string[] } } };
}

export interface PodSpec {
  containers: Container[];
  nodeName?: string;
  terminationGracePeriodSeconds?: number;
}

export interface PodTemplate {
  metadata?: LabelsAndAnnotations;
  spec?: PodSpec;
}

export interface ContainerStatus {
  name: string;
  state?: { waiting?: { reason?: string; message?: string } };
}

export interface Pod extends KubeObject {
  spec: PodSpec;
  status?: {
    phase?: string;
    podIP?: string;
    conditions?: Condition[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

export interface PodSetSpec {
  replicas?: number;
  minReadySeconds?: number;
  selector: LabelSelector;
  template: PodTemplate;
}

export interface ReplicaSet extends KubeObject {
  spec: PodSetSpec;
  status?: { observedGeneration?: number; replicas?: number; readyReplicas?: number; availableReplicas?: number };
}

export interface Deployment extends KubeObject {
  spec: PodSetSpec & {
    paused?: boolean;
    strategy?: { type?: string; rollingUpdate?: { maxSurge?: number | string; maxUnavailable?: number | string } };
  };
  status?: {
    observedGeneration?: number;
    replicas?: number;
    updatedReplicas?: number;
    readyReplicas?: number;
    availableReplicas?: number;
    conditions?: Condition[];
  };
}

export interface ControllerRevision extends KubeObject {
  data?: { spec?: { template?: Record<string, unknown> } };
}

export interface ServicePort {
  port: number;
  name?: string;
  protocol?: string;
  appProtocol?: string;
  targetPort?: number | string;
  nodePort?: number;
}

export interface Service extends KubeObject {
  spec: {
    type?: string;
    selector?: Labels;
    ports?: ServicePort[];
    clusterIP?: string;
    ipFamilyPolicy?: string;
    ipFamilies?: string[];
    sessionAffinity?: string;
    sessionAffinityConfig?: object;
    publishNotReadyAddresses?: boolean;
  };
}

export interface Endpoint {
  addresses: string[];
  conditions?: { ready?: boolean; serving?: boolean; terminating?: boolean };
  targetRef?: { name?: string; uid?: string };
}

export interface EndpointSlice extends KubeObject {
  endpoints?: Endpoint[] | null;
}

export interface BackendRef {
  name: string;
  group?: string;
  kind?: string;
  namespace?: string;
  port?: number;
  weight?: number;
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
  backendRefs?: BackendRef[];
}

export interface ParentRef {
  name: string;
  namespace?: string;
  sectionName?: string;
  port?: number;
}

export interface HttpRoute extends KubeObject {
  spec: { parentRefs?: ParentRef[]; hostnames?: string[]; rules?: HttpRule[] };
  status?: { parents?: { parentRef: ParentRef; conditions?: Condition[] }[] };
}

export interface IngressBackend {
  service?: { name: string; port?: { number?: number; name?: string } };
}

export interface Ingress extends KubeObject {
  spec: {
    ingressClassName?: string;
    tls?: object[];
    defaultBackend?: IngressBackend;
    rules?: { host?: string; http?: { paths: { path?: string; backend: IngressBackend }[] } }[];
  };
}

/** The label that ties an EndpointSlice to its Service. */
export const SERVICE_NAME = 'kubernetes.io/service-name';

export const NAMESPACES = resourceType('v1', 'Namespace', 'namespaces');
export const PODS = resourceType<Pod>('v1', 'Pod', 'pods');
export const SERVICES = resourceType<Service>('v1', 'Service', 'services');
export const DEPLOYMENTS = resourceType<Deployment>('apps/v1', 'Deployment', 'deployments');
export const REPLICA_SETS = resourceType<ReplicaSet>('apps/v1', 'ReplicaSet', 'replicasets');
export const CONTROLLER_REVISIONS = resourceType<ControllerRevision>(
  'apps/v1',
  'ControllerRevision',
  'controllerrevisions',
);
export const ENDPOINT_SLICES = resourceType<EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice', 'endpointslices');
export const HTTP_ROUTES = resourceType<HttpRoute>('gateway.networking.k8s.io/v1', 'HTTPRoute', 'httproutes');
export const GRPC_ROUTES = resourceType<HttpRoute>(HTTP_ROUTES.apiVersion, 'GRPCRoute', 'grpcroutes');
export const INGRESSES = resourceType<Ingress>('networking.k8s.io/v1', 'Ingress', 'ingresses');
