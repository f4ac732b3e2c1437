VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX    ?= $(HOME)/.local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

# Gin's MessagePack support is unused and costs 6 MB.
export GOFLAGS := $(shell go env GOFLAGS 2>/dev/null) -trimpath -tags=nomsgpack
export CGO_ENABLED := 0
GO_BUILD  := go -C backend build -ldflags '-s -w -X loadout/internal/cli.version=$(VERSION)'
DASHBOARD := backend/internal/web/dist/index.html
LINTER    := $(CURDIR)/bin/golangci-lint

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.NOTPARALLEL:
.PHONY: help run demo build binary dashboard install dist test check lint format generate drift \
	test-race test-postgres test-e2e test-replicas test-browser bench bench-parts screenshot clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

run: build ## Build, then serve on http://127.0.0.1:8080
	bin/loadout serve

demo: build ## Serve a throwaway installation that is full of samples
	bin/loadout serve --demo

build: dashboard binary ## Build bin/loadout, with the dashboard inside

binary:
	$(GO_BUILD) -o ../bin/loadout ./cmd/loadout

dashboard: $(DASHBOARD)

$(DASHBOARD): frontend/node_modules $(shell find frontend -name node_modules -prune -o -type f -print)
	cd frontend && npm run build

%/node_modules: %/package-lock.json
	cd $* && npm ci --no-audit --no-fund
	@touch $@

install: build ## Install the binary in PREFIX/bin (~/.local/bin)
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install bin/loadout "$(DESTDIR)$(PREFIX)/bin/loadout"

dist: dashboard ## Build archives and checksums in dist/
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=loadout_$(VERSION)_$${platform%/*}_$${platform#*/}; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(GO_BUILD) -o ../dist/$$name/loadout ./cmd/loadout; \
		cp -R README.md docs dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && shasum -a 256 *.tar.gz > checksums.txt

test: frontend/node_modules ## Run the tests that need only Go and Node
	go -C backend test ./...
	cd frontend && npm test

check: lint drift test-race test-postgres test-e2e test-replicas test-browser ## Run every other check; docs/development.md lists what it needs

lint: $(LINTER) frontend/node_modules e2e/node_modules ## Run golangci-lint, Biome and tsc
	cd backend && $(LINTER) run && go mod tidy -diff
	cd frontend && npm run lint && npm run typecheck && npm run typecheck:e2e

format: $(LINTER) frontend/node_modules ## Format the code
	cd backend && $(LINTER) fmt
	cd frontend && npm run format

$(LINTER): backend/tools/lint/go.mod
	go -C backend/tools/lint build -o $@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

GENERATED := openapi/openapi.json frontend/src/api/schema.gen.ts

generate: frontend/node_modules ## Write the OpenAPI document, and the dashboard's types from it
	go -C backend run ./tools/openapi ../openapi/openapi.json
	cd frontend && npm run generate

drift: ## Fail if the generated files were out of date
	@before=$$(cat $(GENERATED) | cksum) && $(MAKE) --no-print-directory generate && [ "$$before" = "$$(cat $(GENERATED) | cksum)" ] \
		|| { echo "The generated files were out of date. Run make generate and commit them."; exit 1; }

test-race: ## Run the backend tests under the race detector
	@command -v "$$(go env CC)" >/dev/null || { echo "The race detector needs a C compiler. Install gcc or clang."; exit 1; }
	CGO_ENABLED=1 go -C backend test -race -timeout 30m ./...

test-postgres: ## Run the backend tests on a PostgreSQL that this starts
	backend/tools/with-postgres go -C backend test -count=1 ./...

test-e2e: build e2e/node_modules ## Run real processes, agent CLIs and MCP servers
	LOADOUT_TEST_BINARY=$(CURDIR)/bin/loadout go -C backend test -tags=nomsgpack,e2e -count=1 -timeout 40m ./e2e/...

POSTGRES_17   ?= /usr/lib/postgresql/17/bin
REPLICA_FILES := $(patsubst %,backend/e2e/ops_%_test.go,replicas locks outage failover sweep stress soak crash refresh workers)
REPLICA_TESTS  = $(shell sed -n 's/^func \(Test[A-Za-z0-9]*\).*/\1/p' $(REPLICA_FILES) | grep -v SQLite | paste -sd '|' -)

test-replicas: build ## Run the replica tests on PostgreSQL 17, directly and through PgBouncer
	@$(POSTGRES_17)/postgres --version | grep -q ' 17\.' || { echo "Set POSTGRES_17 to the folder of PostgreSQL 17's programs."; exit 1; }
	set -e; for pgbouncer in '' 1; do \
		PATH="$(POSTGRES_17):$$PATH" LOADOUT_TEST_PGBOUNCER=$$pgbouncer LOADOUT_TEST_BINARY=$(CURDIR)/bin/loadout \
			go -C backend test -tags=nomsgpack,e2e -count=1 -parallel 6 -run '^($(REPLICA_TESTS))$$' -skip /sqlite ./e2e; \
	done

test-browser: build e2e/node_modules ## Run the dashboard in Chromium
	cd e2e && EVERY_WRITE=1 npx playwright test

BENCH ?= .
bench: build ## Measure the binary against its floors; BENCH=Task picks some
	DURABLE=1 LOADOUT_TEST_BINARY=$(CURDIR)/bin/loadout backend/tools/with-postgres \
		go -C backend test ./bench -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 2h

bench-parts: build ## Measure single packages and commands
	LOADOUT_TEST_BINARY=$(CURDIR)/bin/loadout go -C backend test -tags=nomsgpack,e2e -p 1 ./internal/... ./e2e -run '^$$' -bench .

screenshot: build e2e/node_modules ## Renew the README's screenshot
	cd e2e && npx playwright test --config screenshot.config.ts

clean: ## Remove what was built
	rm -rf bin dist backend/internal/web/dist/*
