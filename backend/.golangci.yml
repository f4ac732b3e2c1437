version: "2"

run:
  build-tags: [nomsgpack, e2e]
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errname
    - errorlint
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    lll:
      line-length: 120
      tab-width: 4
    misspell:
      ignore-rules: [cancelled, cancelling, labelled, behaviour, recognises, recognised, honour, honours, colour, analyse]
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      disable: [require-error, float-compare]
    depguard:
      # Imports run down the floors of docs/architecture.md, and each big library has one home.
      rules:
        ground:
          files: ["**/internal/model/**", "!$test"]
          list-mode: strict
          allow: [$gostd]
        pure:
          files: ["**/internal/{apijson,budget,configfile,credential,resolve,agents,editors,flows,importer,jsonc,keyring,rules,wire,yamltree}/**", "!$test"]
          list-mode: lax
          allow: [loadout/internal/model, loadout/internal/credential, loadout/internal/resolve, loadout/internal/rules, loadout/internal/yamltree, loadout/internal/jsonc, loadout/internal/editors]
          deny:
            - { pkg: loadout/, desc: a pure package imports only the model and the rules for credentials }
            - { pkg: os$, desc: a pure package does no I/O }
            - { pkg: os/exec, desc: a pure package does no I/O }
        adapters:
          files: ["**/internal/{store,probe,upstream,subprocess,sandbox,worker,client,sso,oauth,metrics,cork,inbound,envfile,privatefile,roots}/**", "!$test"]
          list-mode: lax
          allow: [loadout/internal/model, loadout/internal/budget, loadout/internal/credential, loadout/internal/keyring, loadout/internal/wire, loadout/internal/resolve, loadout/internal/upstream, loadout/internal/subprocess, loadout/internal/sandbox, loadout/internal/privatefile, loadout/internal/probe]
          deny:
            - { pkg: loadout/, desc: an adapter imports only from the floors below }
        use-cases:
          files: ["**/internal/{access,connections,catalog,projects,tasks}/**", "!$test"]
          deny:
            - { pkg: loadout/internal/api$, desc: a use case knows no door }
            - { pkg: loadout/internal/gateway, desc: a use case knows no door }
            - { pkg: loadout/internal/runner, desc: a use case knows no door }
            - { pkg: loadout/internal/server, desc: a use case knows no entry }
        doors:
          files: ["**/internal/{api,gateway,runner,bridge}/**", "!$test"]
          deny:
            - { pkg: loadout/internal/store, desc: a door reaches the store through a use case }
            - { pkg: loadout/internal/server, desc: a door knows no entry }
            - { pkg: loadout/internal/cli$, desc: a door knows no entry }
        gin:
          files: ["!**/internal/api/**", "!**/bench/**"]
          deny: [{ pkg: github.com/gin-gonic/gin, desc: Gin belongs in api }]
        gorm:
          files: ["!**/internal/store/**"]
          deny: [{ pkg: gorm.io, desc: GORM belongs in store }]
        casbin:
          files: ["!**/internal/access/**"]
          deny: [{ pkg: github.com/casbin, desc: Casbin belongs in access }]
  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [lll], path: '_test\.go$' }
      # Neither a struct tag nor a swag annotation can be broken.
      - { linters: [lll], source: '^\s+\w.*\s`\w+:".*"`$' }
      - { linters: [lll], source: '^\s*//\s*@' }

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [loadout/]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
