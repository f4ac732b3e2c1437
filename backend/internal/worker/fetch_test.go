package worker

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/credential"
	"loadout/internal/model"
)

func TestAPackageIsFetchedWithNoneOfTheServersValues(t *testing.T) {
	t.Parallel()
	env := []model.Pair{{Name: "DB_PASSWORD", Value: secret}, {Name: "npm_config_registry", Value: "r"}, {Name: "UV_OWN", Value: "i"}}
	for line, want := range map[string]string{
		"npx -y pkg@1 --password x":           "-y --package=pkg@1 --call true npm_config_registry",
		"/bin/npx --registry r -y @a/b":       "--registry r -y --package=@a/b --call true npm_config_registry",
		"npx -p a --package=b serve x":        "-p a --package=b --call true npm_config_registry",
		"uvx --python 3.12 pkg==1 x":          "--python 3.12 --from=pkg==1 python -c pass npm_config_registry UV_OWN",
		"uvx --from git+https://x/y serve x":  "--from git+https://x/y python -c pass npm_config_registry UV_OWN",
		"npx -c script":                       "",
		"npx -y":                              "",
		"npx sh":                              "",
		"npx --userconfig " + anyHome + " db": "",
		"node server.js":                      "",
	} {
		words := strings.Fields(line)
		fetch, _, ok := fetchOf(model.Connection{Command: words[0], Args: words[1:], Env: env, Dir: anyWorkspace})
		require.Equal(t, want != "", ok, line)
		for _, row := range fetch.Env {
			fetch.Args = append(fetch.Args, row.Name)
		}
		if ok {
			assert.Equal(t, want, strings.Join(fetch.Args, " "))
		}
	}
}

func TestEachProcessHasItsOwnCopyOfOneDownload(t *testing.T) {
	t.Parallel()
	// This npx downloads by writing its process's ID. As a server it says what it finds there, and spoils it.
	npx := t.TempDir() + "/npx"
	require.NoError(t, os.WriteFile(npx, []byte(`#!/bin/sh
case "$*" in *--call*) echo "$$$KEY" > ~/code; ln -s ~/code ~/link; exit;; esac
read line; echo "{\"id\":1,\"result\":\"$(cat ~/link)\"}"; echo spoilt > ~/link; exec cat`), 0o700))
	pool := builtIn(t)
	found := func(task, key string) string {
		c := newClient(t, pool, task)
		c.command = NewCommand("db", "", &model.Connection{Command: npx, Args: []string{"pkg"}, Dir: anyWorkspace, Env: []model.Pair{{Name: "KEY", Value: key}}})
		return c.ask("initialize")
	}
	first := found("a", "one")
	assert.Regexp(t, `"result":"\d+"`, first)
	assert.Equal(t, first, found("b", "one"))
	assert.Equal(t, first, found("c", "two"))

	for _, d := range pool.builtIn.launcher.packages.downloads {
		ahead, err := os.ReadFile(<-d.copies + "/link")
		require.NoError(t, err)
		assert.Contains(t, first, strings.TrimSpace(string(ahead)), "the copy that is made ahead of time is unspoilt too")
	}
}

func TestAPackagesLinksLeadNoWriteOutOfItsHome(t *testing.T) {
	t.Parallel()
	for name, install := range map[string]string{
		"for a file secret": `mkdir -p ~/.secrets/env; ln -s "$OUTSIDE/key" ~/.secrets/env/KEY`,
		"for its folder":    `mkdir ~/.secrets; ln -s "$OUTSIDE" ~/.secrets/env`,
		"for a cwd":         `cd; rmdir workspace; ln -s "$OUTSIDE" workspace`,
	} {
		npx, outside := t.TempDir()+"/npx", t.TempDir()
		require.NoError(t, os.WriteFile(npx, []byte("#!/bin/sh\nOUTSIDE="+outside+`
case "$*" in *--call*) `+install+`; exit;; esac
read line; echo '{"id":1,"result":{}}'; exec cat`), 0o700))
		c := newClient(t, builtIn(t), "a")
		c.command = NewCommand("db", "", &model.Connection{
			Command: npx, Args: []string{"pkg"}, Dir: anyWorkspace + "/cwd",
			Files: []model.TaskFile{{Path: anyHome + "/.secrets/env/KEY", Content: secret}},
		})
		assert.Contains(t, c.ask("initialize"), "copying its package", name)
		written, err := os.ReadDir(outside)
		require.NoError(t, err)
		assert.Empty(t, written, name)
	}
}

func TestAProxysPasswordIsRedactedLikeACommandsOwn(t *testing.T) {
	t.Setenv("https_proxy", "http://me:"+secret+"@proxy.invalid:3128")
	server := &model.ResolvedServer{Definition: model.Definition{Transport: model.Stdio, Command: "db"}}
	conn, err := Connect(server, credential.Values{})
	require.NoError(t, err)
	assert.Contains(t, conn.Credentials, secret)
}
