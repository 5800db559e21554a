url: http://localhost:8080
listen: ":8080"
database:
  url: ${DATABASE_URL}
oidc:
  issuer: http://localhost:5556
  clientId: portico
  clientSecret: ${OIDC_CLIENT_SECRET}

platform:
  emails: [platform-1@example.com]
teams:
  - name: shop
    emails: [shop-dev@example.com]
    namespaces: [shop]
    hosts: ["*.shop.localhost"]

clusters:
  - name: k3s
    kubeconfig: /etc/portico/kubeconfigs/k3s
    classes:
      - name: traefik
        provider: traefik
        ingressClass: traefik
        exposures: [public]
        skipDNSCheck: true
