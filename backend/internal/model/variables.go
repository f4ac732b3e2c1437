package model

import (
	"slices"
	"strings"
)

// IsLoadoutVariable reports whether name is one of Loadout's own settings, which no definition may read or set.
func IsLoadoutVariable(name string) bool {
	return strings.HasPrefix(strings.ToUpper(name), "LOADOUT_")
}

var (
	steeringNames = []string{
		"PATH", "HOME", "SHELL", "ENV", "IFS", "CDPATH", "PS4", "PROMPT_COMMAND", "SHELLOPTS", "BASHOPTS", "ZDOTDIR",
		"TMPDIR", "PAGER", "EDITOR", "VISUAL", "BROWSER",
		"GCONV_PATH", "GLIBC_TUNABLES", "LOCPATH", "HOSTALIASES", "RES_OPTIONS",
		"NODE_OPTIONS", "NODE_PATH", "NODE_EXTRA_CA_CERTS", "NODE_TLS_REJECT_UNAUTHORIZED", "BUN_OPTIONS", "DENO_CERT",
		"PYTHONPATH", "PYTHONHOME", "PYTHONSTARTUP", "PYTHONWARNINGS", "PYTHONUSERBASE",
		"PYTHONBREAKPOINT", "PYTHONINSPECT",
		"PERL5LIB", "PERL5OPT", "PERLLIB", "RUBYLIB", "RUBYOPT", "GEM_HOME", "GEM_PATH",
		"CLASSPATH", "JAVA_HOME", "JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS",
		"DOTNET_STARTUP_HOOKS",
		"GOFLAGS", "GOPROXY", "GOTOOLCHAIN", "DOCKER_HOST", "DOCKER_CONFIG", "DOCKER_CONTEXT",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "SSLKEYLOGFILE", "SSH_ASKPASS",
		"GIT_SSH", "GIT_SSH_COMMAND", "GIT_ASKPASS", "GIT_EXEC_PATH", "GIT_PROXY_COMMAND",
		"GIT_EXTERNAL_DIFF", "GIT_PAGER", "GIT_EDITOR",
		"GIT_DIR", "GIT_TEMPLATE_DIR", "GOENV", "RUSTC_WRAPPER", "CARGO_HOME", "MAKEFLAGS",
		"CODEX_HOME", "COPILOT_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_ENV_FILE", "GEMINI_SYSTEM_MD",
		"ANTHROPIC_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL", "ANTHROPIC_VERTEX_BASE_URL", "OPENAI_BASE_URL",
		"GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", "COPILOT_PROVIDER_BASE_URL",
	}
	steeringPrefixes = []string{
		"LOADOUT_", "LD_", "DYLD_", "BASH_", "XDG_", "NPM_CONFIG_", "YARN_", "PIP_", "UV_", "OPENSSL_",
		"GIT_CONFIG", "GIT_SSL_", "OPENCODE_CONFIG", "GEMINI_CLI_", "CLAUDE_CODE_SHELL",
	}
	steeringSuffixes = []string{"_PROXY", "_CA_BUNDLE"}
)

// IsSteeringVariable reports whether name changes how programs load code or where they connect.
// Whoever sets such a variable can run something other than the command that was reviewed.
func IsSteeringVariable(name string) bool {
	name = strings.ToUpper(name)
	return slices.Contains(steeringNames, name) ||
		slices.ContainsFunc(steeringPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) ||
		slices.ContainsFunc(steeringSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// AllowsVariable reports whether name matches one of the patterns: an exact name, or a prefix and '*'.
func AllowsVariable(patterns []string, name string) bool {
	return !IsLoadoutVariable(name) && slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, wild := strings.CutSuffix(pattern, "*")
		return pattern == name || wild && strings.HasPrefix(name, prefix)
	})
}
