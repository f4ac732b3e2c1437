# Build from the top of the repository: docker build -f backend/Dockerfile -t loadout .

FROM node:22-bookworm-slim AS nodejs

FROM golang:1.26-bookworm AS build
COPY --from=nodejs /usr/local /usr/local
WORKDIR /src
COPY . .
ARG VERSION=dev
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache --mount=type=cache,target=/root/.npm \
    make build

# The least that a task's image needs. The binary is static and has CA roots of its own, so any base will do.
# These roots are for the agent.
FROM debian:bookworm-slim AS task
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/loadout /usr/local/bin/loadout
USER 10001:10001
ENTRYPOINT ["loadout", "exec", "--"]

# The server has Node, so that it can test npx servers, and an init, which reaps what those leave behind.
FROM nodejs AS server
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 loadout \
    && useradd --uid 10001 --gid loadout --create-home loadout \
    && install -d -o loadout -g loadout -m 700 /data
COPY --from=build /src/bin/loadout /usr/local/bin/loadout
ENV LOADOUT_LISTEN=:8080 LOADOUT_DATA_DIR=/data
USER 10001:10001
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["tini", "--", "loadout"]
CMD ["serve"]
