# A trial of Portico with Postgres, Dex and k3s. Every password here is public, so ports are on loopback only.
#   docker compose up --build
# Then open http://localhost:8080 and sign in as shop-dev@example.com or platform-1@example.com, with "password".
name: portico

x-k3s: &k3s rancher/k3s:v1.34.3-k3s1

services:
  portal:
    build:
      context: .
      dockerfile: deploy/Dockerfile
    command: [serve, --config, /etc/portico/config/portal.yaml]
    # Sharing Dex's network makes the issuer's address the same for the portal as for the browser.
    network_mode: service:dex
    environment:
      DATABASE_URL: postgres://portico:portico@postgres:5432/portico?sslmode=disable
      OIDC_CLIENT_SECRET: trial-secret
    volumes:
      - ./deploy/compose/portal.yaml:/etc/portico/config/portal.yaml:ro
      - kubeconfigs:/etc/portico/kubeconfigs:ro
    depends_on:
      postgres: {condition: service_healthy}
      setup: {condition: service_completed_successfully}
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: portico
      POSTGRES_PASSWORD: portico
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, portico]
      interval: 2s
      retries: 60

  dex:
    image: ghcr.io/dexidp/dex:v2.44.0
    command: [dex, serve, /etc/dex/trial.yaml]
    volumes:
      - ./deploy/compose/dex.yaml:/etc/dex/trial.yaml:ro
    ports:
      - 127.0.0.1:5556:5556
      - 127.0.0.1:8080:8080 # The portal's.

  k3s:
    image: *k3s
    command: [server, --tls-san, k3s, --node-name, k3s, --write-kubeconfig, /admin/kubeconfig, --disable, metrics-server]
    privileged: true
    tmpfs: [/run, /var/run]
    volumes:
      - k3s:/var/lib/rancher/k3s
      - k3s-node:/etc/rancher/node
      - admin:/admin
    ports:
      - 127.0.0.1:8000:80 # Traefik, and so the endpoints.
    healthcheck:
      test: [CMD, kubectl, --kubeconfig, /admin/kubeconfig, get, --raw, /readyz]
      interval: 3s
      retries: 100

  # Gives the portal the shipped RBAC and no more, and team shop a workload.
  setup:
    image: *k3s
    entrypoint: [sh, /deploy/compose/setup.sh, "https://k3s:6443", /kubeconfigs/k3s]
    environment:
      KUBECONFIG: /admin/kubeconfig
    volumes:
      - ./deploy:/deploy:ro
      - admin:/admin:ro
      - kubeconfigs:/kubeconfigs
    depends_on:
      k3s: {condition: service_healthy}

volumes:
  admin:
  k3s:
  k3s-node:
  kubeconfigs:
  postgres:
