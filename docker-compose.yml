# docker compose up, then open the set-up link that Loadout logs. See docs/operations.md.
name: loadout

services:
  loadout:
    build:
      context: .
      dockerfile: backend/Dockerfile
    image: loadout
    pull_policy: build
    restart: unless-stopped
    # Requests in flight get up to 25 seconds.
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:${LOADOUT_PORT:-8080}:8080
    # Further settings, and the variables that env:NAME references read.
    env_file:
      - path: .env
        required: false
    environment:
      LOADOUT_PUBLIC_URL: ${LOADOUT_PUBLIC_URL:-http://127.0.0.1:${LOADOUT_PORT:-8080}}
      LOADOUT_DATABASE_URL: postgres:///loadout?host=/run/postgresql&user=loadout
      LOADOUT_WORKER_URL: http://worker:8081
      LOADOUT_WORKER_TOKEN_FILE: /run/worker/token
    volumes:
      - key:/data
      - socket:/run/postgresql
      - worker-token:/run/worker:ro
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    healthcheck:
      test: [CMD, curl, --fail, --silent, --noproxy, "*", http://127.0.0.1:8080/readyz]
      interval: 5s
      start_period: 30s
    depends_on:
      postgres:
        condition: service_healthy
      worker:
        condition: service_healthy

  # It runs hosted servers and stdio connection tests, so it has no key, no database socket and none of .env.
  # Their sandbox needs no capability, and nothing that Docker's default seccomp profile refuses.
  worker:
    build:
      context: .
      dockerfile: backend/Dockerfile
      target: worker
    image: loadout-worker
    pull_policy: build
    restart: unless-stopped
    # Calls in flight get up to 20 seconds.
    stop_grace_period: 30s
    environment:
      # It makes this file when it first starts, before it is healthy.
      LOADOUT_WORKER_TOKEN_FILE: /run/worker/token
    volumes:
      - worker-token:/run/worker
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    # Threads count too. This leaves some 50 for each command that a worker may have.
    pids_limit: 16384
    healthcheck:
      test: [CMD, curl, --fail, --silent, --noproxy, "*", http://127.0.0.1:8081/healthz]
      interval: 5s
      start_period: 30s

  # It needs no password because it has no network: only Loadout shares its socket.
  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    network_mode: none
    environment:
      POSTGRES_USER: loadout
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - database:/var/lib/postgresql/data
      - socket:/run/postgresql
    healthcheck:
      # Not the socket, which also answers while the image is still creating the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, loadout]
      interval: 5s
      start_period: 30s

  # An MCP server to try things on, at http://sample:3001/mcp.
  sample:
    profiles: [example]
    image: node:22-bookworm-slim
    init: true
    user: node
    command: [npx, --yes, "@modelcontextprotocol/server-everything@2026.8.31", streamableHttp]
    healthcheck:
      test: [CMD, node, --eval, "require('net').connect(3001, '127.0.0.1', () => process.exit())"]
      interval: 5s
      start_period: 2m

  # A task's container. It collects its snapshot, and prints the files that its agent would read. To try it:
  #   1. docker compose up -d --wait sample
  #   2. In the dashboard, add http://sample:3001/mcp to an environment, trust it, and launch a task there.
  #   3. LOADOUT_TASK_TOKEN=… docker compose run --rm task
  task:
    profiles: [example]
    build:
      context: .
      dockerfile: backend/Dockerfile
      target: task
    init: true
    environment:
      LOADOUT_URL: http://loadout:8080
      LOADOUT_TASK_TOKEN: ${LOADOUT_TASK_TOKEN:-}
    command: [sh, -c, 'find "$$LOADOUT_TASK_DIR" -type f -exec cat {} +']
    depends_on:
      loadout:
        condition: service_healthy
      sample:
        condition: service_healthy

volumes:
  database:
  # The generated encryption key. Without it, the secrets in the database are lost.
  key:
  socket:
  worker-token:
