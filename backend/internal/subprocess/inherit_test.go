package subprocess

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAStdioServerInheritsTheDesktopAndNoCredential(t *testing.T) {
	kept := map[string]string{
		"USER": "dev", "SHELL": "/bin/zsh", "DISPLAY": ":0", "XDG_CONFIG_HOME": "/c", "DOCKER_HOST": "ssh://dev@build",
		"npm_config_registry": "https://npm.example.com/", "GOPROXY": "https://go.example.com,direct",
	}
	host := map[string]string{
		"SSH_AUTH_SOCK": "/s", "GITHUB_TOKEN": "t", "DOCKER_PASSWORD": "p", "NPM_CONFIG__AUTH": "a", "UV_INDEX_A_PASSWORD": "p",
		"PIP_EXTRA_INDEX_URL": "https://dev:p@ss@a.example.com/simple https://token@b.example.com/@scope",
		"UV_INDEX_URL":        "https://dl.example.com/aB3xK9mQ2pL7vN4rT8wZ5yH1/simple",
	}
	maps.Copy(host, kept)
	kept["PIP_EXTRA_INDEX_URL"] = "https://a.example.com/simple https://b.example.com/@scope"
	kept["UV_INDEX_URL"] = "https://dl.example.com/redacted/simple"
	assert.Equal(t, kept, Inherited(host))
}
