# Reviews pull requests.
schemaVersion: 1
name: review
version: 1.10
license:   MIT    # the orchestrator's

flows: [{id: pr, path: flows/pr}]

mcps:
  # Each project brings its own.
  - id: github

  - id: docs    # offered, not required
    transport: http
    url: 'https://docs.example.com/mcp'
    headers:
      X-Api-Key: "env:DOCS_API_KEY"   # ask the docs team
      Authorization: {value: "env:DOCS_TOKEN", prefix: "Bearer "}
    tools: [search]

  - id: lint
    transport: stdio
    command: lint-mcp
    args: [--level, 1.10, 007, null, "", yes]
    env: {RETRIES: 0x10, EMPTY: }
    agents: [claude, codex]
    startupTimeoutSeconds: 45
