# Run `./configure DOMAIN` once, then `docker compose up -d --build`. See docs/deploy.md.
name: fdeledger

x-environment: &environment
  DATABASE_URL: postgresql://fdeledger:${SERVICE_PASSWORD:?run ./configure}@postgres/fdeledger
  REDIS_URL: redis://:${REDIS_PASSWORD:?run ./configure}@redis/0

x-application: &application
  image: fdeledger
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  tmpfs: [/tmp]
  volumes: [/var/lib/fdeledger] # each container's own cache of live sandboxes
  networks: [inside]
  environment: *environment
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

# Bubblewrap needs a user namespace and a /proc of its own, which Docker's default profiles
# refuse. The container still has no capability, no root user and no engine socket.
x-sandboxing: &sandboxing
  <<: *application
  security_opt:
    - no-new-privileges:true
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined
  networks: [inside, outside] # to reach models
  env_file: [models.env]
  stop_grace_period: 30s

services:
  postgres:
    image: postgres:17
    command: [postgres, -c, max_connections=300]
    shm_size: 256m
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run ./configure}
      POSTGRES_INITDB_ARGS: --data-checksums
      OWNER_PASSWORD: ${OWNER_PASSWORD:?run ./configure}
      SERVICE_PASSWORD: ${SERVICE_PASSWORD:?run ./configure}
    volumes:
      - ledger:/var/lib/postgresql/data
      - ./roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
    networks: [inside]
    restart: unless-stopped
    healthcheck:
      # Over TCP, which stays shut until the roles exist.
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 5s
      start_period: 2m

  # Its messages only wake workers, so it keeps nothing on disk.
  redis:
    image: redis:7
    user: redis
    command: [sh, -c, 'printf "save \"\"\nrequirepass %s\n" "$$REDISCLI_AUTH" | redis-server -']
    init: true
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run ./configure}
    networks: [inside]
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 1m

  # The only one of our containers that has the owner's password.
  migrate:
    <<: *application
    build: { context: .., dockerfile: deploy/Dockerfile }
    entrypoint: [python, -c, "from fdeledger import database; database.prepare()"]
    environment:
      <<: *environment
      DATABASE_OWNER_URL: postgresql://fdeledger_owner:${OWNER_PASSWORD:?run ./configure}@postgres/fdeledger
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *sandboxing
    command: [serve, --host, 0.0.0.0, --port, "8000", --web-only]
    environment:
      <<: *environment
      FDELEDGER_SANDBOX: bubblewrap
      FDELEDGER_URL: https://${DOMAIN:?run ./configure}
      FDELEDGER_SECRET_KEY: ${SECRET_KEY:?run ./configure}
      FDELEDGER_METRICS_TOKEN: ${METRICS_TOKEN:?run ./configure}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import http.client as h; c = h.HTTPConnection("127.0.0.1:8000"); c.request("GET", "/readyz"); exit(c.getresponse().status != 200)
      interval: 10s
      start_period: 2m

  worker:
    <<: *sandboxing
    command: [worker]
    environment:
      <<: *environment
      FDELEDGER_SANDBOX: bubblewrap
      FDELEDGER_CONCURRENCY: ${CONCURRENCY:-4}
    deploy:
      replicas: ${WORKERS:-2}

  # It alone holds the signing keys, and it runs nobody's code. Never run two.
  sealer:
    <<: *application
    command: [sealer]
    volumes: [sealer:/var/lib/fdeledger]

  proxy:
    image: caddy:2
    environment:
      DOMAIN: ${DOMAIN:?run ./configure}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [outside]
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped
    depends_on:
      web: { condition: service_healthy }

networks:
  inside: { internal: true }
  outside:

volumes:
  ledger:
  sealer:
  certificates:
