# summary: 1 internet-facing Classic Load Balancer and 1 internal Application Load Balancer
variable "app" {}

resource "kubernetes_service_v1" "api" {
  metadata {
    name = var.app
  }
  spec {
    type     = "LoadBalancer"
    selector = { app = var.app }
    port {
      port        = 80
      target_port = 4000
    }
  }
}

resource "kubernetes_ingress_v1" "api" {
  wait_for_load_balancer = true
  metadata {
    name = "${var.app}-ingress"
    annotations = { # warning internal-by-default: internal, internet-facing
      "kubernetes.io/ingress.class"           = "alb"
      "alb.ingress.kubernetes.io/target-type" = "instance"
    }
  }
  spec {
    rule {
      http {
        path {
          path = "/*"
          backend {
            service {
              name = kubernetes_service_v1.api.metadata.0.name # warning second-load-balancer: second, Classic, NodePort
              port {
                number = 80
              }
            }
          }
        }
      }
    }
  }
}
