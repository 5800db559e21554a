{{- if .Values.monitoring.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "portico.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{ merge (include "portico.labels" . | fromYaml) .Values.monitoring.labels | toJson }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "portico.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "portico.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{ merge (include "portico.labels" . | fromYaml) .Values.monitoring.labels | toJson }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
