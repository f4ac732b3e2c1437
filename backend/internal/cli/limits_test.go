package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func TestToolRulesInAFileAndOnTheCommandLine(t *testing.T) {
	startShop(t)
	const tools = `    tools:
      - name: get_*
        arguments:
          issue: [7, "7", true, "null"]
          owner: [acme, agent/*]
`
	runReading(t, "project: blog\nservers:\n  - name: github\n    url: https://github.example.com/mcp\n"+tools+
		"bindings: [{ref: github, target: {scope: project, name: github}, deniedTools: []}]\n", 0, "apply", "-f", "-", "--yes")
	t.Setenv(projectVariable, "blog")
	file := run(t, 0, "export").stdout
	assert.Contains(t, file, tools)
	assert.Contains(t, runReading(t, file, 0, "apply", "-f", "-").stdout, "No changes")
	assert.Contains(t, run(t, 0, "servers", "show", "github").stdout, "get_* (issue=7|true|null owner=acme|agent/*)")

	run(t, 0, "bindings", "set", "github", "--deny", "get_key*,get_me", "--yes")
	assert.Contains(t, run(t, 0, "export").stdout, "deniedTools: [get_key*, get_me]")
	run(t, 0, "bindings", "set", "github", "--deny", "", "--yes")
	assert.Equal(t, file, run(t, 0, "export").stdout)

	limited := strings.Replace(file, "    target:", "    tools: [{name: '*', arguments: {repo: [shop]}}]\n    target:", 1)
	runReading(t, limited, 0, "apply", "-f", "-", "--yes")
	assert.Contains(t, run(t, exitUsage, "bindings", "set", "github", "--tools", "get_issue").stderr, "* (repo=shop)")

	launch := func(status int, flags string) printed {
		return run(t, status, strings.Fields("launch --dry-run --agent claude --require github "+flags)...)
	}
	for flags, want := range map[string]string{
		"--limit github.repo=a,b=c --limit GitHub.repo=7": `{"tools":[{"name":"*","arguments":{"repo":["a,b=c","7",7]}}]}`,
		"--limit github=get_a,get_b* --limit github.repo=shop --deny github=get_bad": `{"deniedTools":["get_bad"],"tools":[
			{"name":"get_a","arguments":{"repo":["shop"]}},{"name":"get_b*","arguments":{"repo":["shop"]}}]}`,
	} {
		got, err := json.Marshal(decode[model.Preview](t, launch(0, flags+" --json")).Snapshot.Server("github").Limits)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got), flags)
	}
	assert.Contains(t, launch(0, "--limit github.repo=shop").stdout, "github is limited to: * (repo=shop)")
	assert.Contains(t, launch(exitFailed, "--limit gihub.repo=shop").stderr, "no such ref")
	for _, flags := range []string{"--limit github.repo=", "--limit 20", "--limit github.=a", "--deny github"} {
		assert.Contains(t, launch(exitUsage, flags).stderr, "write REF", flags)
	}
}
