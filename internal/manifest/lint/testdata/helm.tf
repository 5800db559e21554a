locals {
  ranges = ["10.0.0.0/8", "192.168.0.0/16"]
}

resource "helm_release" "wiki" {
  name  = "wiki"
  chart = "./charts/wiki"

  set {
    name  = "ingress.annotations.cert-manager.io/cluster-issuer" # error helm-set-unescaped-dots: escape, dot, cert-manager\\.io/cluster-issuer
    value = "acme"
  }
  set {
    name  = "ingress.annotations.nginx\\.ingress\\.kubernetes\\.io/whitelist-source-range"
    value = join(",", local.ranges) # error helm-set-unescaped-comma: comma
  }
}

resource "helm_release" "edge" {
  name       = "edge"
  repository = "https://traefik.github.io/charts"
  chart      = "traefik"
  version    = "41.3.0"

  values = [<<-YAML
    deployment:
      replicas: ${data.external.size.result.replicas}
    service:
      type: NodePort # warning chart-value-ignored: service.spec.type
    YAML
    , yamlencode({
      service = {
        loadBalancerIP = azurerm_public_ip.edge.ip_address # warning chart-value-ignored: service.spec.loadBalancerIP
      }
  })]
  set = [{
    name  = "service.annotations.service\\.beta\\.kubernetes\\.io/azure-load-balancer-internal" # error unquoted-value: type = "string"
    value = "true"
  }]
}
