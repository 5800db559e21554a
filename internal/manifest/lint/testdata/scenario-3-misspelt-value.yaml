# chart: ingress-nginx
# provider: azure
controller:
  replicaCount: 2
  loadBalancerSourceRanges: [10.0.0.0/8] # warning chart-value-ignored: controller.service.loadBalancerSourceRanges
  service:
    loadBalanceIP: 203.0.113.20 # warning chart-value-ignored: controller.service.loadBalancerIP
    annotations: # warning probe-path: /healthz
      service.beta.kubernetes.io/azure-dns-label-name: corner-shop
    internal: # warning chart-value-ignored: annotations
      enabled: true
