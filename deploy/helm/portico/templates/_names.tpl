{{- define "portico.name" -}}
{{- ternary .Release.Name (printf "%s-portico" .Release.Name) (contains "portico" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "portico.selector" -}}
app.kubernetes.io/name: portico
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "portico.labels" -}}
{{ include "portico.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "portico.metadata" -}}
name: {{ include "portico.name" . }}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "portico.labels" . | nindent 2 }}
{{- end -}}
