provider "helm" {
  kubernetes {
    config_context = "minikube"
  }
}

resource "helm_release" "edge" { # warning no-load-balancer: NodePort, MetalLB, timed out
  name       = "edge"
  repository = "https://kubernetes.github.io/ingress-nginx"
  chart      = "ingress-nginx"
}
