package runner

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"syscall"

	"loadout/internal/agents"
	"loadout/internal/upstream"
)

// Stdio replaces this process with the stdio server that a file describes. It returns only if that fails.
func Stdio(file string) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("read the stdio server's file: %w", err)
	}
	var process agents.Process
	if json.Unmarshal(data, &process) != nil || process.Command == "" { // The decoder's error could quote a secret.
		return fmt.Errorf("%s is not a stdio server's file from a task's configuration", file)
	}
	variables := inherited(environment())
	maps.Copy(variables, process.Env)
	program, err := upstream.FindCommand(process.Command, variables["PATH"])
	if err != nil {
		return err
	}
	err = syscall.Exec(program, append([]string{process.Command}, process.Args...), environList(variables))
	return &exec.Error{Name: process.Command, Err: err}
}

// inherited returns the few variables that a stdio server gets besides its own rows.
func inherited(variables map[string]string) map[string]string {
	kept := maps.Clone(variables)
	maps.DeleteFunc(kept, func(name, _ string) bool {
		return name != "HOME" && name != "TMPDIR" && !upstream.IsInherited(name)
	})
	return kept
}
