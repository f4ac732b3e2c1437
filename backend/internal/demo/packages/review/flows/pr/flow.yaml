schemaVersion: 1
name: Review a pull request
mcps: [github]
nodes:
  - id: analyse
    type: ai_coding
    settings:
      # Keys such as prompt are the orchestrator's. Flow Studio keeps them, and this comment.
      prompt: Read the diff and list what could break.
      mcps: {required: [github], additional: [docs]}
    transitions: {success: test, failure: report}
  - id: test
    type: ai_coding
    settings:
      mcps: {required: [database], additional: [monitoring]}
    transitions: {success: report, failure: fix}
  - id: fix
    type: ai_coding
    settings:
      mcps: [docs, legacy-wiki]
    transitions: {success: test}
  - id: report
    type: ai_coding
    settings:
      mcps: [tracker]
