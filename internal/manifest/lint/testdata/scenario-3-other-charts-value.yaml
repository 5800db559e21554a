# chart: bitnami/nginx
controller:
  service:
    loadBalancerIP: 203.0.113.20 # warning chart-value-ignored: new address, Set service.loadBalancerIP
