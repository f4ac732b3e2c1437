//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"loadout/internal/issuertest"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// The set-up and the workflow's loadout commands run as they are written, but for the two URLs. A script stands in for the agent.
func TestTheGitHubWorkflowWorksAsWritten(t *testing.T) {
	t.Parallel()
	server, issuer, programs := servertest.StartProcess(t), issuertest.Start(t), t.TempDir()
	server.Admin.Must(http.StatusCreated, "POST /projects", model.ProjectSpec{Name: "shop"})
	require.NoError(t, os.Symlink(servertest.Binary(t), filepath.Join(programs, "loadout")))
	require.NoError(t, os.WriteFile(filepath.Join(programs, "claude"), []byte("#!/bin/sh\necho \"task $LOADOUT_TASK_ID\"\n"), 0o700))
	own := strings.NewReplacer("https://token.actions.githubusercontent.com", issuer.URL, "https://loadout.example.com", server.URL)
	shell := func(script string, env ...string) ran {
		d := newDesk(t, append(env, "LOADOUT_URL="+server.URL, "PATH="+programs+":"+os.Getenv("PATH"))...)
		writeUserFile(t, filepath.Join(d.work, "loadout.yaml"), "project: shop\ndescription: From git\n")
		return d.run(d.command("bash", "-ec", own.Replace(script)))
	}
	setUp := shell(strings.Join(shellBlocks(t, "ci.md"), ""), "LOADOUT_TOKEN="+server.Admin.Token)
	require.Zero(t, setUp.status, setUp.stderr)

	var workflow struct {
		Jobs map[string]struct {
			If    string
			Steps []struct{ Run string }
		}
	}
	text := fencedBlocks(t, "ci.md", "yaml")[0]
	require.NoError(t, yaml.Unmarshal([]byte(text), &workflow))
	run := func(job, event, ref string) ran {
		steps := workflow.Jobs[job].Steps
		return shell(steps[len(steps)-1].Run, issuer.Job(issuertest.Claims{"event_name": event, "ref": ref})...)
	}
	succeed := func(job, event, ref string) string {
		require.Equal(t, "github.event_name == '"+event+"'", workflow.Jobs[job].If)
		result := run(job, event, ref)
		require.Zero(t, result.status, "%s: %s", job, result.stderr)
		return result.stdout
	}
	description := func() string { return servertest.Get[model.Project](server.Admin, "/projects/shop").Description }
	const main, pull = "refs/heads/main", "refs/pull/7/merge"

	assert.Contains(t, succeed("plan", "pull_request", pull), "From git")
	for event, ref := range map[string]string{"pull_request": pull, "pull_request_target": main, "schedule": main, "push": "refs/heads/mine"} {
		assert.Equal(t, 3, run("apply", event, ref).status, event)
	}
	assert.Equal(t, 125, run("agent", "pull_request", pull).status)
	assert.Empty(t, description())

	succeed("apply", "push", main)
	assert.Equal(t, "From git", description())

	id := strings.TrimSpace(strings.TrimPrefix(succeed("agent", "schedule", main), "task "))
	assert.Equal(t, "agent@example.com", servertest.Get[model.Task](server.Admin, "/tasks/"+id).User)
}
