# summary: 2 internal Network Load Balancers, 1 Network Load Balancer and 1 NodePort Service
variable "ports" {
  default = { amqp = 5672, admin = 15672 }
}

variable "scheme" {}

locals {
  prefix = "service.beta.kubernetes.io/aws-load-balancer"
  nlb = {
    "${local.prefix}-type"            = "external"
    "${local.prefix}-nlb-target-type" = "ip"
  }
}

resource "kubernetes_service_v1" "broker" {
  for_each = toset(["blue", "green"])
  metadata {
    name = format("broker-%s", each.key)
    annotations = merge(local.nlb, {
      "${local.prefix}-scheme"               = "internal"
      "${local.prefix}-healthcheck-interval" = 20
      "${local.prefix}-ssl-cert"             = aws_acm_certificate.broker.arn
      "${local.prefix}-subnets"              = join(",", module.network.private_subnets)
    })
  }
  spec {
    type     = "LoadBalancer"
    selector = { app = "broker", colour = each.value }
    dynamic "port" {
      for_each = var.ports
      content {
        name = port.key
        port = port.value
      }
    }
  }
}

resource "kubernetes_service_v1" "open" {
  metadata {
    name        = module.names.open
    annotations = merge(local.nlb, { "${local.prefix}-scheme" = var.scheme })
  }
  spec {
    type = "LoadBalancer"
    dynamic "port" {
      for_each = module.names.ports
      content {
        port = port.value
      }
    }
  }
}

resource "helm_release" "edge" {
  name  = "edge"
  chart = "ingress-nginx/ingress-nginx"
  set {
    name  = "controller.service.type"
    value = "NodePort"
  }
  set {
    name  = "controller.podAnnotations.prometheus\\.io/scrape"
    value = "true"
  }
}
