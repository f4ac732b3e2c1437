//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"loadout/internal/model"
	"loadout/internal/servertest"
)

// BenchmarkExec times the whole of "loadout exec -- true" with 20 servers. That includes ending the task,
// so it overstates the delay before an agent starts.
func BenchmarkExec(b *testing.B) {
	project := newExecProject(b, servertest.StartProcess(b))
	project.secret("key", model.SecretInput{Value: new("secret")})
	rows := []model.Row{{Name: "KEY", Secret: "key"}}
	kinds := []model.Definition{
		{URL: unusedURL, Headers: rows},
		{URL: unusedURL, Headers: rows, Delivery: model.Direct},
		{Transport: model.Stdio, Command: "true", Env: rows},
	}
	for i := range 20 {
		project.server(fmt.Sprint("server-", i), kinds[i%len(kinds)])
	}
	for _, agent := range model.Agents {
		b.Run(string(agent), func(b *testing.B) {
			user := project.desk()
			user.t = b
			for b.Loop() {
				user.loadout(0, "exec", "-p", project.name, "--agent", string(agent), "--require", strings.Join(project.refs, ","), "true")
			}
		})
	}
}

// BenchmarkStdioLauncher times "loadout stdio" starting true.
func BenchmarkStdioLauncher(b *testing.B) {
	user := newDesk(b)
	file := filepath.Join(user.work, "server.json")
	writeUserFile(b, file, `{"command": "true", "env": {"KEY": "secret"}}`)
	servertest.Binary(b)
	for b.Loop() {
		user.loadout(0, "stdio", file)
	}
}
