package worker

import (
	"os"
	"path"
	"slices"
	"strings"

	"loadout/internal/model"
	"loadout/internal/subprocess"
)

// fetcher is how a launcher is made to get a package without running it.
type fetcher struct {
	// flags name the package, where its first plain argument does not.
	flags []string
	// nothing is what it runs instead.
	nothing []string
	// settings start the names of its own variables.
	settings []string
	offline  model.Pair
}

var fetchers = map[string]fetcher{
	"npx": {
		flags: []string{"--package", "-p"}, nothing: []string{"--call", "true"},
		settings: []string{"NPM_", "NODE_AUTH_TOKEN", "NODE_TLS_"},
		offline:  model.Pair{Name: "npm_config_prefer_offline", Value: "true"},
	},
	"uvx": {
		flags: []string{"--from"}, nothing: []string{"python", "-c", "pass"},
		settings: []string{"UV_"},
		offline:  model.Pair{Name: "UV_OFFLINE", Value: "1"},
	},
}

// fetchOf returns the command that gets a server's package, if that is the same in every home.
func fetchOf(conn model.Connection) (fetch model.Connection, offline model.Pair, ok bool) {
	f, isKnown := fetchers[path.Base(conn.Command)]
	at, namesOne := model.LaunchedArg(conn.Command, conn.Args)
	// In a folder of the host's, or with such a program installed, npx would not download.
	if !isKnown || !namesOne || !strings.HasPrefix(conn.Dir, anyHome) || isInstalled(conn.Args[at]) {
		return fetch, offline, false
	}
	fetch = model.Connection{Command: conn.Command, Args: slices.Clone(conn.Args[:at]), Dir: anyWorkspace}
	if !slices.ContainsFunc(fetch.Args, f.namesPackage) {
		fetch.Args = append(fetch.Args, f.flags[0]+"="+conn.Args[at])
	}
	fetch.Args = append(fetch.Args, f.nothing...)
	words := slices.Clone(fetch.Args)
	for _, row := range conn.Env {
		if f.reads(row.Name) {
			fetch.Env, words = append(fetch.Env, row), append(words, row.Value)
		}
	}
	isInHome := func(word string) bool { return strings.Contains(word, anyHome) }
	return fetch, f.offline, !slices.ContainsFunc(words, isInHome)
}

func isInstalled(name string) bool {
	_, err := subprocess.FindCommand(name, os.Getenv("PATH"))
	return err == nil && !strings.Contains(name, "/")
}

func (f fetcher) namesPackage(option string) bool {
	flag, _, _ := strings.Cut(option, "=")
	return slices.Contains(f.flags, flag)
}

// reads reports whether a variable bears on where the package comes from, or where it is put.
func (f fetcher) reads(name string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(name), prefix) }
	return subprocess.IsInherited(name) || name == "HOME" || hasPrefix("XDG_") ||
		slices.ContainsFunc(f.settings, hasPrefix)
}
