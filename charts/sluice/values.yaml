image:
  # Build the Dockerfile, push it, and name it here.
  repository: sluice
  # Default: the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica reconciles; all of them serve admission.
replicaCount: 2
# The namespaces to manage, which must exist. Empty for the whole cluster.
watchNamespaces: []
# A name for each further install in a cluster. Each needs its own namespace and its own watchNamespaces.
instance: ''
# As in Kruise Rollouts, such as KeepWorkloadPausedOnRolloutDeletion=true.
featureGates: ''
# The most pods, in percent, that a partition step with traffic may replace.
partitionPercentLimit: 50
# error, warn, info or debug.
logLevel: info
# How long a silent leader keeps the Lease. It stops writing after two thirds of that.
leaseSeconds: 15
# How long a stopping replica goes on serving admission, while its Service drops it.
shutdownDelaySeconds: 5

prometheus:
  # The server that checks are read from by default, such as http://prometheus.monitoring.svc:9090.
  url: ''
  # Sent with each query, in tenantHeader. That defaults to X-Scope-OrgID; Thanos reads THANOS-TENANT.
  tenant: ''
  tenantHeader: ''
  # How long the server may take to store a sample, as through remote write. No younger window is read.
  minDelaySeconds: 0
  # A Secret in Sluice's namespace, and its keys that hold a bearer token, USER:PASSWORD, or a CA. Empty if unused.
  secretName: ''
  tokenKey: ''
  basicAuthKey: ''
  caKey: ''
# More sources for checks, by name. A credential is a secretKeyRef to a Secret in Sluice's namespace. See docs/reference/sources.md.
#   datadog:
#     type: datadog
#     apiKey: { secretKeyRef: { name: datadog, key: api-key } }
#     applicationKey: { secretKeyRef: { name: datadog, key: app-key } }
sources: {}
# More presets for checks, by name. See docs/reference/checks.md.
presets: {}

# For hooks and notifications.
hooks:
  # Where they may go besides the Services of their own namespace: HOST, HOST:PORT or *.DOMAIN.
  allowedHosts: []
  # The controller may get the Secrets with these names, in every managed namespace, and no others.
  secretNames: []

crds:
  # Install and upgrade the CRDs with the chart. An uninstall leaves them.
  install: true

webhook:
  # Of the pods and of their Service. The API server must be able to reach it.
  port: 9443
  # Of both webhook configurations. On AKS, admissions.enforcer/disabled: 'true' lets them see every namespace.
  annotations: {}
  certManager:
    # Use a certificate from cert-manager instead of Sluice's own.
    enabled: false
    # An issuer that fills in ca.crt. Empty for a CA that the chart has cert-manager make.
    issuerRef: {}
# Of /metrics, and of /healthz and /readyz.
metricsPort: 8080
healthPort: 8081
# For an API server that cannot reach pod addresses, as on EKS with another CNI. Each replica then takes its three ports
# on a node of its own.
hostNetwork: false
# Of the controller's pods. Default: ClusterFirstWithHostNet on the host's network, else ClusterFirst.
dnsPolicy: ''

rbac:
  # Add Rollouts to the built-in view, edit and admin roles.
  aggregate: true
  # More rules for the controller, such as for the kinds that your Lua scripts change.
  extraRules: []
serviceAccount:
  annotations: {}

podDisruptionBudget:
  # Let a drain take one replica at a time.
  enabled: true

networkPolicy:
  # Admit traffic to the webhook's and the metrics' ports only.
  enabled: false
  # NetworkPolicy peers for each port. Empty for any source.
  webhookFrom: []
  metricsFrom: []

# These two need the Prometheus Operator's CRDs. The labels are for its selectors.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
dashboards:
  # A ConfigMap with both dashboards, labelled for Grafana's sidecar.
  enabled: false
  labels:
    grafana_dashboard: '1'

# Memory grows with the number of pods watched.
resources:
  requests:
    cpu: 100m
    memory: 256Mi
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
podAnnotations: {}
podLabels: {}
# Added to the controller's container.
env: []
priorityClassName: ''
nodeSelector: {}
tolerations: []
# Empty to prefer a different node for each replica.
affinity: {}
