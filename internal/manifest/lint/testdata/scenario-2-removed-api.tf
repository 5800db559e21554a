resource "kubernetes_ingress" "dashboard" { # error removed-api: kubernetes_ingress_v1, 1.22
  metadata {
    name        = "dashboard"
    annotations = { "kubernetes.io/ingress.class" = "nginx" }
  }
  spec {
    rule {
      host = "dashboard.example.com"
      http {
        path {
          path = "/"
          backend {
            service_name = "dashboard"
            service_port = 3000
          }
        }
      }
    }
  }
}
