apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "portico.metadata" . | nindent 2 }}
data:
  portal.yaml: |
    {{- mergeOverwrite (deepCopy .Values.config) (dict "listen" ":8080" "metricsListen" ":9090") | toYaml | nindent 4 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "portico.name" . }}-kubeconfigs
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "portico.labels" . | nindent 4 }}
data:
  {{- toYaml .Values.kubeconfigs | nindent 2 }}
