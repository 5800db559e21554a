apiVersion: v2
name: portico
description: A self-service portal for exposing Kubernetes workloads
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.21.0-0"
keywords: [ingress, gateway, load-balancer, self-service]
