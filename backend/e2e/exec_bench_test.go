//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// BenchmarkExec times the whole of "loadout exec -- true" with 20 servers, of which it checks 14. That includes ending the task,
// so it overstates the delay before an agent starts.
func BenchmarkExec(b *testing.B) {
	project := newExecProject(b, servertest.StartProcess(b))
	project.secret("key", model.SecretInput{Value: new("secret")})
	rows := []model.Row{{Name: "KEY", Secret: "key"}}
	url := workingURL(b)
	kinds := []model.Definition{
		{URL: url, Headers: rows},
		{URL: url, Headers: rows, Delivery: model.Direct},
		{Transport: model.Stdio, Command: "true", Env: rows},
	}
	for i := range 20 {
		project.server(fmt.Sprint("server-", i), kinds[i%len(kinds)])
	}
	run := func(name string, flags ...string) {
		b.Run(name, func(b *testing.B) {
			user := project.desk()
			user.t = b
			args := slices.Concat([]string{"exec", "-p", project.name, "--require", strings.Join(project.refs, ",")}, flags, []string{"true"})
			for b.Loop() {
				user.loadout(0, args...)
			}
		})
	}
	for _, agent := range model.Agents {
		run(string(agent), "--agent", string(agent))
	}
	run("no-check", "--agent", "claude", "--no-check")
}

// BenchmarkStdioLauncher times "loadout stdio" starting true.
func BenchmarkStdioLauncher(b *testing.B) {
	user := newDesk(b)
	file := filepath.Join(user.work, "server.json")
	writeUserFile(b, file, `{"command": "true", "env": {"KEY": "secret"}}`)
	servertest.Binary(b)
	start := func(b *testing.B) {
		for b.Loop() {
			user.loadout(0, "stdio", file)
		}
	}
	b.Run("alone", start)
	writeUserFile(b, filepath.Join(user.work, "server.watch"), `{"sensitive": ["secret"]}`)
	b.Run("under exec", start)
}
