# Reviews pull requests.
schemaVersion: 1
name: review
version: "1.20"
license:   MIT    # the orchestrator's

flows: [{id: pr, path: flows/pr}]

mcps:
  # Each project brings its own.
  - id: github

  - id: docs    # offered, not required
    transport: http
    url: 'https://docs.example.com/v2'
    headers:
      X-Api-Key: "env:DOCS_KEY" # ask the docs team
      Authorization: {value: "env:DOCS_TOKEN", prefix: "Bearer "}
    tools: [search]

  - id: jira

  - id: files
    transport: stdio
    command: files-mcp
    args: [/opt/My Tools, "", "1.10"]
    env:
      ROOT: {value: "env:ROOT", suffix: /src}
