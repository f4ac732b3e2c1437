---
schemaVersion: 1
name: Pull request
mcps: [github, jira] # for every node

defaults: &defaults
  model: large
  mcps:
    - docs    # rarely down

nodes:
  # Reads the diff.
  - id: analyse
    type: ai_coding
    settings:
      mcps: {required: [github], additional: [docs, files]}
      budget:   1.50
    prompt: |
      Read the diff.

      # Rules
    transitions: {success: fix}
    enabled: false

  # --- Changes ---

  # Applies the findings.
  - id: fix
    settings:
      <<: *defaults
      mcps:
        required: [files]
    transitions:
      success: merge # always
      retry: {to: fix, times: 2}

  - id: merge
    type: shell
    transitions:
      failure: fix

# End of the flow.
