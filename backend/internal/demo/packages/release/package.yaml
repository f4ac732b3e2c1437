schemaVersion: 1
name: release
version: 0.3.0
description: Writes release notes and watches the rollout
flows:
  - {id: ship, path: flows/ship}
