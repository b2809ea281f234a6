{{- $kruise := "kruise-rollout-mutating-webhook-configuration" }}
{{- if lookup "admissionregistration.k8s.io/v1" "MutatingWebhookConfiguration" "" $kruise }}
{{- fail (printf "Kruise Rollouts is installed (MutatingWebhookConfiguration %s exists) and would drive the same Rollouts; run \"sluice migrate\"" $kruise) }}
{{- end }}
{{- $name := printf "sluice%s" (include "sluice.suffix" .) }}
{{- range (lookup "admissionregistration.k8s.io/v1" "ValidatingWebhookConfiguration" "" "").items }}
{{- if and (ne .metadata.name $name) (eq (dig "labels" "app.kubernetes.io/name" "" .metadata) "sluice") }}
{{- $other := .metadata.name }}
{{- $theirs := list }}
{{- /* AKS adds expressions of its own. */}}
{{- range dig "namespaceSelector" "matchExpressions" list (first .webhooks) }}
{{- if and (eq .key "kubernetes.io/metadata.name") (eq .operator "In") }}
{{- $theirs = .values }}
{{- end }}
{{- end }}
{{- if not (and $theirs $.Values.watchNamespaces) }}
{{- fail (printf "watchNamespaces: beside the install %s, both must name their namespaces" $other) }}
{{- end }}
{{- range append $.Values.watchNamespaces $.Release.Namespace }}
{{- if has . $theirs }}
{{- fail (printf "watchNamespaces: the install %s already covers %s" $other .) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- /* No caBundle: the controller or cert-manager owns that field, so applying the chart again leaves it alone. */}}
{{- $service := dict "name" "sluice-webhook" "namespace" .Release.Namespace "port" .Values.webhook.port }}
{{- $common := dict "clientConfig" (dict "service" $service) }}
{{- $annotations := deepCopy (.Values.webhook.annotations | default dict) }}
{{- if .Values.webhook.certManager.enabled }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/sluice-webhook" .Release.Namespace) }}
{{- end }}
{{- with .Values.watchNamespaces }}
{{- /* Otherwise AKS takes the selector over, and the next server-side apply conflicts. */}}
{{- $annotations = merge $annotations (dict "admissions.enforcer/disabled" "true") }}
{{- /* The controller tests its webhooks in its own namespace. */}}
{{- $listed := dict "key" "kubernetes.io/metadata.name" "operator" "In" "values" (append . $.Release.Namespace | uniq) }}
{{- $_ := set $common "namespaceSelector" (dict "matchExpressions" (list $listed)) }}
{{- end }}
{{- range $kind, $webhooks := .Files.Get "generated/webhooks.yaml" | fromYaml }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  labels: {{- include "sluice.labels" $ | nindent 4 }}
  {{- with $annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
webhooks:
  {{- range $webhook := $webhooks }}
  {{- /* The kinds that scripts change are those that the controller is allowed to patch. */}}
  {{- range eq .name "reapply.sluice.dev" | ternary $.Values.rbac.extraRules list }}
  {{- if or (has "patch" .verbs) (has "*" .verbs) }}
  {{- $rule := merge (pick . "apiGroups" "resources") (first $webhook.rules) }}
  {{- $_ := set $webhook "rules" (append $webhook.rules $rule) }}
  {{- end }}
  {{- end }}
  {{- /* Every install is asked about every policy. One that has only some namespaces must not stop that by being down. */}}
  {{- if and $.Values.watchNamespaces (eq .name "policy.sluice.dev") }}
  {{- $_ := set $webhook "failurePolicy" "Ignore" }}
  {{- end }}
  {{- merge . (deepCopy $common) | list | toYaml | nindent 2 }}
  {{- end }}
{{- end }}
