# summary: 1 internet-facing Network Load Balancer
apiVersion: v1
kind: Service
metadata:
  name: echo
  namespace: shop
  annotations:
    service.beta.kubernetes.io/aws-load-balancer-type: external
    service.beta.kubernetes.io/aws-load-balancer-nlb-target-type: instance
    service.beta.kubernetes.io/aws-load-balancer-scheme: internet-facing
    service.beta.kubernetes.io/aws-load-balancer-backend-protocol: http # warning ignored-value: does nothing
    service.beta.kubernetes.io/aws-load-balancer-access-log-enabled: "true" # warning deprecated-annotation: access_logs.s3.enabled=true, aws-load-balancer-attributes
    service.beta.kubernetes.io/aws-load-balancer-access-log-s3-bucket-name: shop-logs # warning deprecated-annotation: access_logs.s3.bucket
    service.beta.kubernetes.io/aws-load-balancer-access-log-s3-bucket-prefix: echo # warning deprecated-annotation: access_logs.s3.prefix
    service.beta.kubernetes.io/aws-load-balancer-cross-zone-load-balancing-enabled: "false" # warning deprecated-annotation: cross_zone
    service.beta.kubernetes.io/aws-load-balancer-healthcheck-protocol: http
    service.beta.kubernetes.io/aws-load-balancer-healthcheck-port: traffic-port
    service.beta.kubernetes.io/aws-load-balancer-healthcheck-path: /status/200
    service.beta.kubernetes.io/aws-load-balancer-healthcheck-interval: "10"
    service.beta.kubernetes.io/aws-load-balancer-healthcheck-timeout: "6"
    service.beta.kubernetes.io/aws-load-balancer-healthcheck-healthy-threshold: "2"
    service.beta.kubernetes.io/aws-load-balancer-healthcheck-unhealthy-threshold: "2"
spec:
  type: LoadBalancer
  selector: {app: echo}
  ports: [{port: 8000, targetPort: 80}]
