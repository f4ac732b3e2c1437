schemaVersion: 1
name: review
version: 1.0.0
description: Reviews pull requests and audits dependencies
flows:
  - {id: pr, path: flows/pr}
  - {id: security, path: flows/security}
mcps:
  - id: github # A requirement: each project chooses the server.
  - id: changelog # A template: offered, and used when nothing else has this name.
    description: Release notes of dependencies
    transport: http
    url: https://changelog.example.com/mcp
    headers:
      X-Api-Key: env:CHANGELOG_API_KEY
