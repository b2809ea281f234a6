apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-view{{ include "sluice.suffix" . }}
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: {{ .Values.rbac.aggregate | quote }}
rules:
  - apiGroups: [rollouts.kruise.io]
    resources: [rollouts, rollouts/status, trafficroutings]
    verbs: [get, list, watch]
  - apiGroups: [sluice.dev]
    resources: [rolloutpolicies]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-edit{{ include "sluice.suffix" . }}
  labels:
    {{- include "sluice.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: {{ .Values.rbac.aggregate | quote }}
rules:
  - apiGroups: [rollouts.kruise.io]
    resources: [rollouts, trafficroutings]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [sluice.dev]
    resources: [rolloutpolicies]
    verbs: [get, list, watch]
  # Approving a step is a write to status.
  - apiGroups: [rollouts.kruise.io]
    resources: [rollouts/status]
    verbs: [get, update, patch]
---
# It gives no right to deploy. Where a policy names approvers, its holder must also be one of those.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-approve{{ include "sluice.suffix" . }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
rules:
  - apiGroups: [rollouts.kruise.io]
    resources: [rollouts]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [rollouts.kruise.io]
    resources: [rollouts/status]
    verbs: [get, update, patch]
  - apiGroups: [sluice.dev]
    resources: [rolloutpolicies]
    verbs: [get, list, watch]
---
# Policies are cluster-scoped, so a RoleBinding of the roles above does not reach them. This one is for a ClusterRoleBinding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice-view-policies{{ include "sluice.suffix" . }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
rules:
  - apiGroups: [sluice.dev]
    resources: [rolloutpolicies]
    verbs: [get, list, watch]
