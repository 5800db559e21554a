{{- define "portico.grant" -}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .role }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "portico.name" .root }}, namespace: {{ .root.Release.Namespace }}}
{{- end -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "portico.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
{{- /* files/roles.yaml is a generated copy of deploy/rbac/roles.yaml. */}}
{{- range $document := .Files.Get "files/roles.yaml" | splitList "\n---\n" }}
{{- $shipped := fromYaml $document }}
{{- if and (eq $shipped.kind "ClusterRole") (ne $.Values.rbac.scope "none") }}
{{- $purpose := trimPrefix "portico-" $shipped.metadata.name }}
{{- $role := printf "%s-%s-%s" $.Release.Namespace (include "portico.name" $) $purpose }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $role }}
rules:
  {{- toYaml $shipped.rules | nindent 2 }}
{{- if or (eq $purpose "discovery") (eq $.Values.rbac.scope "cluster") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $role }}
{{ include "portico.grant" (dict "root" $ "role" $role) }}
{{- else }}
{{- range $.Values.rbac.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $role }}
  namespace: {{ quote . }}
{{ include "portico.grant" (dict "root" $ "role" $role) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
