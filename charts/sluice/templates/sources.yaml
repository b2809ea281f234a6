{{- if .Values.sources }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluice-sources
  namespace: {{ .Release.Namespace }}
  labels: {{- include "sluice.labels" . | nindent 4 }}
data:
  sources.yaml: {{ (include "sluice.sources" . | fromYaml).file | quote }}
{{- end }}
