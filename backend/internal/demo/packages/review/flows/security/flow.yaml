schemaVersion: 1
name: Audit dependencies
nodes:
  - id: scan
    type: ai_coding
    settings:
      mcps: {required: [scanner], additional: [changelog]}
    transitions: {findings: triage}
  - id: triage
    type: ai_coding
    settings:
      mcps: [tracker]
    transitions: {critical: page}
  - id: page
    type: ai_coding
    enabled: false
    settings:
      mcps: {required: [pager]}
