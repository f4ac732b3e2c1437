---
schemaVersion: 1
name: Pull request
mcps: [github]    # for every node

defaults: &defaults
  model: large
  mcps:
    - docs    # rarely down

nodes:
  # Reads the diff.
  - id: analyse
    type: ai_coding
    settings:
      mcps: {required: [github], additional: [docs, lint]}
      budget:   1.50
    prompt: |
      Read the diff.

      # Rules
    transitions: {success: fix, failure: report}

  # --- Changes ---

  # Applies the findings.
  - id: fix
    settings:
      <<: *defaults
    transitions:
      success: report    # always
      retry: {to: fix, times: 2}

  - id: report
    enabled: false
    settings: *defaults
    summary: >
      Folded text
      on two lines.

# End of the flow.
