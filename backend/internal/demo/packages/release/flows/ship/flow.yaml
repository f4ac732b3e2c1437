schemaVersion: 1
name: Ship a release
nodes:
  - id: notes
    type: ai_coding
    settings:
      mcps: {required: [github], additional: [docs]}
    transitions: {success: approve}
  - id: approve
    type: human
    transitions: {approved: watch, rejected: notes}
  - id: watch
    type: ai_coding
    settings:
      mcps: [monitoring]
