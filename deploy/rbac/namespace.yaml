# Lets the portal manage endpoints in one namespace. Apply roles.yaml first, then for each namespace:
#   kubectl apply --namespace NAME -f namespace.yaml
# List the same names under the cluster's `namespaces` in portal.yaml.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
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
