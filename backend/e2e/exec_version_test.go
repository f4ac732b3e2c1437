//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/agents"
	"loadout/internal/model"
	"loadout/internal/servertest"
)

// writeStandIn writes an agent that says a version, and notes each time that it is asked in the file "asked".
func writeStandIn(t *testing.T, path, says string) {
	t.Helper()
	writeUserFile(t, path, "#!/bin/sh\n[ \"$1\" = --version ] || exit 0\necho \"asked$LOADOUT_TOKEN\" >> asked\necho '"+says+"'\n")
	require.NoError(t, os.Chmod(path, 0o700))
}

func TestAnUntestedMajorVersionIsAnnounced(t *testing.T) {
	t.Parallel()
	project := newExecProject(t, servertest.StartProcess(t))
	for agent, tested := range agents.TestedVersions {
		user, program := project.desk(), filepath.Join(t.TempDir(), string(agent))
		start := func() string { return user.loadout(0, "exec", "-p", project.name, "--", program).stderr }

		writeStandIn(t, program, "The CLI v"+tested[0]+"9.")
		assert.NotContains(t, start(), "is tested with", agent)
		writeStandIn(t, program, "7.0.1 (the next)")
		assert.Contains(t, start(), string(agent)+" 7.0.1 is an untested major version")
		assert.Contains(t, start(), string(agent)+" 7.0.1 is an untested major version")
		assert.Equal(t, "asked\nasked\n", filesIn(t, user.work)["asked"], "each file is asked once, and is given no token")
		writeStandIn(t, program, "no such flag")
		assert.Contains(t, start(), "did not say its version")
	}
}

func TestAnAgentFromNPMIsNotAskedItsVersion(t *testing.T) {
	t.Parallel()
	project, dir := newExecProject(t, servertest.StartProcess(t)), t.TempDir()
	writeUserFile(t, filepath.Join(dir, "cli/package.json"), `{"version": "1.0.0-beta", "bin": {"gemini": "./bundle/main.js"}}`)
	writeStandIn(t, filepath.Join(dir, "cli/bundle/main.js"), "")
	require.NoError(t, os.Symlink("cli/bundle/main.js", filepath.Join(dir, "gemini")))

	user := project.desk()
	result := user.loadout(0, "exec", "-p", project.name, "--", filepath.Join(dir, "gemini"))
	assert.Contains(t, result.stderr, "gemini 1.0.0 is an untested major version")
	requireEmptyFolder(t, user.work, "the agent was asked")
}

func TestTheVersionsThatAreCalledTestedAreThoseOfTheSuite(t *testing.T) {
	var manifest struct{ DevDependencies, OptionalDependencies map[string]string }
	data, err := os.ReadFile(filepath.Join(servertest.Root(t), "e2e", "package.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &manifest))
	for agent, versions := range agents.TestedVersions {
		var pinned []string
		for _, packages := range []map[string]string{manifest.DevDependencies, manifest.OptionalDependencies} {
			for name, version := range packages {
				if strings.Contains(name, string(agent)) {
					pinned = append(pinned, version)
				}
			}
		}
		assert.Equal(t, versions, model.SortedSet(pinned), agent)
	}
}
