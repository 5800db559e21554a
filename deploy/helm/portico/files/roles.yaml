# Apply this to each target cluster, then cluster-wide.yaml or namespace.yaml.
# Neither role can read a Secret or a Pod.
apiVersion: v1
kind: Namespace
metadata:
  name: portico
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: portico
  namespace: portico
---
# Read-only: what the cluster is, and which controllers, classes and Gateways it has.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: portico-discovery
rules:
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingressclasses]
    verbs: [list]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways]
    verbs: [list, watch]
  - apiGroups: [elbv2.k8s.aws, eks.amazonaws.com]
    resources: [ingressclassparams]
    verbs: [list]
  - apiGroups: [metallb.io]
    resources: [ipaddresspools]
    verbs: [list]
  - apiGroups: [cert-manager.io]
    resources: [clusterissuers]
    verbs: [list]
---
# The objects that endpoints are made of, and the evidence of how they are doing.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: portico-endpoints
rules:
  - apiGroups: [""]
    resources: [services]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [httproutes, grpcroutes]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [networking.gke.io]
    resources: [managedcertificates, frontendconfigs]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [resourcequotas]
    verbs: [list]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
  - apiGroups: [elbv2.k8s.aws, eks.amazonaws.com]
    resources: [targetgroupbindings]
    verbs: [list, watch]
  - apiGroups: [cert-manager.io]
    resources: [issuers]
    verbs: [list]
  - apiGroups: [cert-manager.io]
    resources: [certificates, certificaterequests]
    verbs: [list, watch]
  - apiGroups: [acme.cert-manager.io]
    resources: [challenges]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: portico-discovery
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: portico-discovery
subjects:
  - kind: ServiceAccount
    name: portico
    namespace: portico
