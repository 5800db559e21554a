# Lets the portal manage endpoints in every namespace. Apply roles.yaml first.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: portico-endpoints
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: portico-endpoints
subjects:
  - kind: ServiceAccount
    name: portico
    namespace: portico
