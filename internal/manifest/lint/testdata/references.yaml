apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout, namespace: shop}
spec:
  template:
    metadata:
      labels: {app: checkout}
      annotations:
        service.beta.kubernetes.io/azure-load-balancer-internal: "true" # warning misplaced-annotation: Service
    spec:
      containers: [{name: app, ports: [{containerPort: 3000}]}]
---
apiVersion: v1
kind: Service
metadata: {name: checkout-svc, namespace: shop}
spec:
  selector: {app: check-out} # warning selector-mismatch: app=checkout
  ports:
    - port: 80
      nodePort: 30080 # error conflicting-fields: NodePort
---
apiVersion: v1
kind: Service
metadata:
  name: checkout-preview-environment-for-the-autumn-campaign-in-north-europe # error name-too-long: 63
  namespace: shop
spec:
  type: Nodeport # error invalid-value: Write NodePort
  selector: {app: checkout}
  ports:
    - port: 80 # warning target-port-mismatch: 3000
      porto: 1 # error unknown-field: port
---
apiVersion: v1
kind: Service
metadata: {name: search, namespace: platform}
spec:
  ports: [{port: 9200}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop, namespace: shop}
spec:
  ingressClassName: traefik
  rules:
    - host: shop.example.com
    - http: # warning split-rule: dash
        paths:
          - {path: /pay, pathType: Prefix, backend: {service: {name: checkout, port: {number: 80}}}} # warning service-not-found: checkout-svc
          - {path: /find, pathType: Prefix, backend: {service: {name: search, port: {number: 9200}}}} # warning wrong-namespace: platform
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge, namespace: platform}
spec:
  gatewayClassName: traefik
  listeners: [{name: web, port: 80, protocol: HTTP}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: find, namespace: shop}
spec:
  parentRefs:
    - {name: edge, namespace: platform} # error gateway-does-not-admit: allowedRoutes
    - {name: edge, namespace: platform, sectionName: https} # error listener-not-found: sectionName
  rules:
    - backendRefs:
        - {name: search, namespace: platform, port: 9200} # warning reference-grant: ReferenceGrant
---
apiVersion: v1
kind: Services # error wrong-api-version: kind: Service
metadata: {name: mail}
spec: {type: ExternalName, externalName: mail.example.com}
