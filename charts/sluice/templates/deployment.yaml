{{- $prometheus := .Values.prometheus }}
{{- if and $prometheus.tokenKey $prometheus.basicAuthKey }}
{{- fail "prometheus.tokenKey and prometheus.basicAuthKey exclude each other" }}
{{- end }}
{{- if and $prometheus.tenantHeader (not $prometheus.tenant) }}
{{- fail "prometheus.tenantHeader needs prometheus.tenant" }}
{{- end }}
{{- $ports := include "sluice.ports" . | fromYaml }}
{{- if ne (values $ports | uniq | len) (len $ports) }}
{{- fail "webhook.port, metricsPort and healthPort must differ" }}
{{- end }}
{{- $volumes := dict }}
{{- if .Values.webhook.certManager.enabled }}
{{- $_ := set $volumes "tls" (dict "secret" (dict "secretName" "sluice-webhook-tls")) }}
{{- end }}
{{- if or $prometheus.tokenKey $prometheus.basicAuthKey $prometheus.caKey }}
{{- $name := required "prometheus.secretName is needed for its keys" $prometheus.secretName }}
{{- $_ := set $volumes "prometheus" (dict "secret" (dict "secretName" $name)) }}
{{- end }}
{{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
{{- with .Values.presets }}
{{- $_ := set $volumes "presets" (dict "configMap" (dict "name" "sluice-presets")) }}
{{- /* Presets are read at the start, so a change must restart the pods. */}}
{{- $_ := set $annotations "sluice.dev/presets" (toYaml . | sha256sum) }}
{{- end }}
{{- if .Values.sources }}
{{- $sources := include "sluice.sources" . | fromYaml }}
{{- $_ := set $volumes "sources" (dict "configMap" (dict "name" "sluice-sources")) }}
{{- /* So are sources. Their credentials are read for each query. */}}
{{- $_ := set $annotations "sluice.dev/sources" (sha256sum $sources.file) }}
{{- with $sources.secrets }}
{{- $_ := set $volumes "credentials" (dict "projected" (dict "sources" .)) }}
{{- end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluice
  namespace: {{ .Release.Namespace }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  strategy:
    rollingUpdate:
      {{- /* On the host's network a new replica cannot start beside an old one, and there may be no other node. */}}
      maxUnavailable: {{ if and .Values.hostNetwork (gt (int .Values.replicaCount) 1) }}1{{ else }}0{{ end }}
  selector:
    matchLabels: {{- include "sluice.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "sluice.selector" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "sluice.pod" . | nindent 6 }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      {{- end }}
      {{- with .Values.dnsPolicy | default (and .Values.hostNetwork "ClusterFirstWithHostNet") }}
      dnsPolicy: {{ . }}
      {{- end }}
      terminationGracePeriodSeconds: {{ add .Values.shutdownDelaySeconds 25 }}
      affinity:
        {{- if .Values.affinity }}
        {{- toYaml .Values.affinity | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {{- include "sluice.selector" . | nindent 20 }}
        {{- end }}
      containers:
        - name: sluice
          {{- include "sluice.container" . | nindent 10 }}
          args:
            - controller
            {{- include "sluice.scopeArgs" . | nindent 12 }}
            - --webhook-service=sluice-webhook
            - --webhook-bind-address=:{{ $ports.webhook }}
            - --metrics-bind-address=:{{ $ports.metrics }}
            - --health-probe-bind-address=:{{ $ports.health }}
            {{- if .Values.webhook.certManager.enabled }}
            - --webhook-cert-dir=/etc/sluice/tls
            {{- end }}
            - --leader-elect
            - --lease-seconds={{ .Values.leaseSeconds }}
            - --shutdown-delay-seconds={{ .Values.shutdownDelaySeconds }}
            - --partition-percent-limit={{ .Values.partitionPercentLimit }}
            {{- with .Values.featureGates }}
            - --feature-gates={{ . }}
            {{- end }}
            - --log-level={{ .Values.logLevel }}
            {{- range $flag, $value := dict "url" $prometheus.url "tenant" $prometheus.tenant "tenant-header" $prometheus.tenantHeader "min-delay-seconds" $prometheus.minDelaySeconds }}
            {{- with $value }}
            - {{ printf "--prometheus-%s=%v" $flag . | quote }}
            {{- end }}
            {{- end }}
            {{- range $flag, $key := dict "token" $prometheus.tokenKey "basic-auth" $prometheus.basicAuthKey "ca" $prometheus.caKey }}
            {{- with $key }}
            - --prometheus-{{ $flag }}-file=/etc/sluice/prometheus/{{ . }}
            {{- end }}
            {{- end }}
            {{- if .Values.sources }}
            - --sources-file=/etc/sluice/sources/sources.yaml
            {{- end }}
            {{- if .Values.presets }}
            - --presets-file=/etc/sluice/presets/presets.yaml
            {{- end }}
            {{- with .Values.hooks.allowedHosts }}
            - {{ printf "--allowed-hosts=%s" (join "," .) | quote }}
            {{- end }}
          ports:
            - name: webhook
              containerPort: {{ $ports.webhook }}
            - name: metrics
              containerPort: {{ $ports.metrics }}
            - name: health
              containerPort: {{ $ports.health }}
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
            failureThreshold: 6
          {{- with $volumes }}
          volumeMounts:
            {{- range $name, $_ := . }}
            - name: {{ $name }}
              mountPath: /etc/sluice/{{ $name }}
              readOnly: true
            {{- end }}
      volumes:
        {{- range $name, $source := . }}
        - name: {{ $name }}
          {{- toYaml $source | nindent 10 }}
        {{- end }}
          {{- end }}
