#!/bin/sh
# Usage: setup.sh SERVER FILE
# Prepares the cluster of $KUBECONFIG for the trial, and writes the portal's kubeconfig for SERVER to FILE.
set -eu
server=$1 file=$2 here=$(dirname "$0")

kubectl --server "$server" apply -f "$here/../rbac/roles.yaml" -f "$here/../rbac/cluster-wide.yaml" -f "$here/shop.yaml"
token=$(kubectl --server "$server" create token portico --namespace portico --duration 8760h)
authority=$(kubectl config view --raw --output 'jsonpath={.clusters[0].cluster.certificate-authority-data}')

cat >"$file" <<END
apiVersion: v1
kind: Config
current-context: k3s
contexts: [{name: k3s, context: {cluster: k3s, user: portico}}]
clusters: [{name: k3s, cluster: {server: "$server", certificate-authority-data: $authority}}]
users: [{name: portico, user: {token: $token}}]
END
