# Put vigie.yaml and .env beside this file, then: docker compose up --detach --scale extractor=2
name: vigie

x-environment: &environment
  NATS_URL: nats://nats:4222
  DATABASE_URL: postgres://vigie:${POSTGRES_PASSWORD:-vigie}@postgres:5432/vigie
  HOST: 0.0.0.0
  PORT: "8080"
  VIGIE_DATA_DIR: /data
  # Compose has read .env already, and the container's user may not be allowed to.
  VIGIE_ENV_FILE: /dev/null

x-vigie: &vigie
  build:
    context: .
    target: slim
  environment: *environment
  env_file:
    - path: .env
      required: false
  volumes:
    # The folder, not the file: an editor that saves by renaming would leave a mounted file behind.
    - .:/config:ro
    - data:/data
  networks: [backend, default]
  depends_on:
    nats: { condition: service_healthy }
    postgres: { condition: service_healthy }
  healthcheck:
    test:
      [
        CMD,
        node,
        -e,
        "fetch('http://127.0.0.1:' + process.env.PORT + '/health').then((r) => process.exit(r.ok ? 0 : 1))",
      ]
    interval: 15s
    timeout: 5s
    start_period: 30s
  restart: unless-stopped
  init: true
  # Model calls in flight are paid for, so they are given time to be saved.
  stop_grace_period: 2m
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local

services:
  fetcher:
    <<: *vigie
    command: [service, fetcher]
    build:
      context: .
      target: ${VIGIE_FETCHER_TARGET:-slim}

  extractor:
    <<: *vigie
    command: [service, extractor]

  monitor:
    <<: *vigie
    command: [service, monitor]

  web:
    <<: *vigie
    command: [service, web]
    ports: ["${VIGIE_LISTEN:-127.0.0.1:8080}:8080"]

  nats:
    image: nats:2.15-alpine
    command: [--config, /etc/nats/vigie.conf]
    volumes:
      - ./deploy/nats.conf:/etc/nats/vigie.conf:ro
      - nats:/data
    networks: [backend]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 5s
    restart: unless-stopped
    logging: *logging

  postgres:
    image: postgres:17-alpine
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: vigie
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-vigie}
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [backend]
    healthcheck:
      # Over TCP, since the server that runs during first set-up answers on its socket alone.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, vigie]
      interval: 5s
    restart: unless-stopped
    logging: *logging

networks:
  backend:
    internal: true

volumes:
  data:
  nats:
  postgres:
