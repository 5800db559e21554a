{{- range $role := list "web" "worker" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "portico.name" $ }}-{{ $role }}
  namespace: {{ $.Release.Namespace }}
  labels:
    {{- include "portico.labels" $ | nindent 4 }}
spec:
  replicas: {{ (get $.Values $role).replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "portico.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  template:
    metadata:
      labels:
        {{- include "portico.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $role }}
        {{- with $.Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      annotations:
        # Only these settings are not reloaded.
        checksum/config: {{ pick $.Values.config "url" "database" "oidc" | toJson | sha256sum | quote }}
        {{- with $.Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- include "portico.pod" (dict "Role" $role "Values" $.Values "Release" $.Release "Chart" $.Chart "Capabilities" $.Capabilities) | nindent 6 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "portico.name" $ }}-{{ $role }}
  namespace: {{ $.Release.Namespace }}
  labels:
    {{- include "portico.labels" $ | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "portico.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
{{- end }}
