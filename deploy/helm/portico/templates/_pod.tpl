{{- define "portico.restricted" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}

{{- define "portico.copier" -}}
{{ include "portico.restricted" . }}
resources:
  requests: {cpu: 10m, memory: 32Mi}
  limits: {memory: 256Mi}
volumeMounts:
  - {name: plugins, mountPath: /plugins}
{{- end -}}

{{/* The pod of one role. Takes the root context with .Role added. */}}
{{- define "portico.pod" -}}
{{- $name := include "portico.name" . -}}
serviceAccountName: {{ $name }}
automountServiceAccountToken: {{ ne .Values.rbac.scope "none" }}
enableServiceLinks: false
terminationGracePeriodSeconds: 45
securityContext: {{ toJson .Values.podSecurityContext }}
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
affinity: {{ toJson .Values.affinity }}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "portico.selector" . | nindent 8 }}
        app.kubernetes.io/component: {{ .Role }}
{{- with .Values.credentialPlugins }}
initContainers:
  - name: lend-cp
    image: {{ $.Values.copyImage | quote }}
    command: [cp, /bin/cp, /plugins/cp]
    {{- include "portico.copier" $ | nindent 4 }}
  {{- range $i, $plugin := . }}
  - name: plugin-{{ $i }}
    image: {{ $plugin.image | quote }}
    command: [/plugins/cp, {{ $plugin.path | quote }}, /plugins/]
    {{- include "portico.copier" $ | nindent 4 }}
  {{- end }}
{{- end }}
containers:
  - name: portal
    image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
    imagePullPolicy: {{ .Values.image.pullPolicy }}
    args: [serve, --config, /etc/portico/config/portal.yaml, --roles, {{ .Role }}, --log-level, {{ .Values.logLevel }}]
    {{- with .Values.envSecret }}
    envFrom:
      - secretRef: {name: {{ quote . }}}
    {{- end }}
    env:
      # Credential plugins keep their caches in the home folder.
      - {name: HOME, value: /home/portico}
      {{- range .Values.env }}
      - {{ toJson . }}
      {{- end }}
    ports:
      - {name: http, containerPort: 8080}
      - {name: metrics, containerPort: 9090}
    # The portal listens once it has migrated the database, which gets ten minutes.
    startupProbe:
      httpGet: {path: /healthz, port: http}
      periodSeconds: 2
      failureThreshold: 300
    livenessProbe:
      httpGet: {path: /healthz, port: http}
      timeoutSeconds: 5
    readinessProbe:
      httpGet: {path: /readyz, port: http}
      periodSeconds: 5
      timeoutSeconds: 5
    {{- if and (eq .Role "web") (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) }}
    # Load balancers go on sending requests for a moment after a pod starts to terminate.
    lifecycle:
      preStop:
        sleep: {seconds: 5}
    {{- end }}
    resources: {{ toJson (get .Values .Role).resources }}
    {{- include "portico.restricted" . | nindent 4 }}
    volumeMounts:
      - {name: config, mountPath: /etc/portico/config, readOnly: true}
      - {name: kubeconfigs, mountPath: /etc/portico/kubeconfigs, readOnly: true}
      - {name: plugins, mountPath: /plugins, readOnly: true}
      - {name: home, mountPath: /home/portico}
      {{- range .Values.extraVolumeMounts }}
      - {{ toJson . }}
      {{- end }}
volumes:
  - name: config
    configMap: {name: {{ $name }}}
  - name: kubeconfigs
    projected:
      sources:
        - configMap: {name: {{ $name }}-kubeconfigs}
        {{- with .Values.kubeconfigSecret }}
        - secret: {name: {{ quote . }}}
        {{- end }}
  - {name: plugins, emptyDir: {}}
  - {name: home, emptyDir: {}}
  {{- range .Values.extraVolumes }}
  - {{ toJson . }}
  {{- end }}
{{- end -}}
