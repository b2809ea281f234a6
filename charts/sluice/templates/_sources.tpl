{{/* Replaces each secretKeyRef in the map `value` by the file that it is mounted as, and notes it in `refs`. */}}
{{- define "sluice.mountSecretKeys" -}}
{{- range $field, $member := .value }}
{{- $at := printf "%s.%s" $.at $field }}
{{- if and (kindIs "map" $member) (hasKey $member "secretKeyRef") }}
{{- $ref := $member.secretKeyRef }}
{{- if not (and (eq (len $member) 1) (kindIs "map" $ref) (eq (len $ref) 2)) }}
{{- fail (printf "%s must be { secretKeyRef: { name: NAME, key: KEY } }" $at) }}
{{- end }}
{{- $path := printf "%s/%s" $ref.name $ref.key }}
{{- if not (regexMatch "^[a-z0-9][a-z0-9.-]*/\\.?[\\w-][\\w.-]*$" $path) }}
{{- fail (printf "%s.secretKeyRef must have the name of a Secret and one of its keys" $at) }}
{{- end }}
{{- $_ := set $.refs $path $ref }}
{{- $_ := set $.value $field (dict "file" (printf "/etc/sluice/credentials/%s" $path)) }}
{{- else if kindIs "map" $member }}
{{- include "sluice.mountSecretKeys" (dict "value" $member "refs" $.refs "at" $at) }}
{{- end }}
{{- end }}
{{- end }}

{{/* The sources file, and the projections of its credentials. A missing Secret must not keep the pods from starting. */}}
{{- define "sluice.sources" -}}
{{- $sources := deepCopy .Values.sources }}
{{- $refs := dict }}
{{- include "sluice.mountSecretKeys" (dict "value" $sources "refs" $refs "at" "sources") -}}
file: {{ toYaml $sources | quote }}
secrets:
{{- range $path, $ref := $refs }}
  - secret: {{ dict "name" $ref.name "optional" true "items" (list (dict "key" $ref.key "path" $path)) | toJson }}
{{- end }}
{{- end }}
