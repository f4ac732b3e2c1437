package runner

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"loadout/internal/agents"
	"loadout/internal/subprocess"
)

// Stdio runs the stdio server that a file describes, and returns its exit status or why it did not start.
// Unless "loadout exec" has asked how the server fares, the server replaces this process.
func Stdio(file string) (status int, _ error) {
	watch := findWatch(file)
	server, err := stdioCommand(file)
	switch {
	case err != nil:
	case watch == nil:
		err = &exec.Error{Name: server.Args[0], Err: syscall.Exec(server.Path, server.Args, server.Env)}
	default:
		status, err = relay(server, watch)
	}
	if err != nil && watch != nil {
		watch.notStarted(err)
	}
	return status, err
}

// stdioCommand reads a stdio server's file, and enters its folder.
func stdioCommand(file string) (*exec.Cmd, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("read the stdio server's file: %w", err)
	}
	var process agents.Process
	// The decoder's error could quote a secret.
	if json.Unmarshal(data, &process) != nil || process.Command == "" && process.Open == nil {
		return nil, fmt.Errorf("%s is not a stdio server's file from a task's configuration", file)
	}
	host, err := newTaskHost(filepath.Dir(filepath.Dir(file)))
	if err != nil {
		return nil, err
	}
	if process.Open != nil {
		server, _, err := host.fill(*process.Open) // Its files were written with the task's.
		if err != nil {
			return nil, fmt.Errorf("start %s: %w", server.Ref, err)
		}
		process = agents.ProcessOf(server)
	}
	if process.Cwd != "" {
		if err := os.Chdir(process.Cwd); err != nil {
			return nil, fmt.Errorf("enter the stdio server's cwd: %w", err)
		}
	}
	variables := host.inherited()
	maps.Copy(variables, process.Env)
	program, err := subprocess.FindCommand(process.Command, variables["PATH"])
	if err != nil {
		return nil, err
	}
	args := append([]string{process.Command}, process.Args...)
	return &exec.Cmd{Path: program, Args: args, Env: environList(variables)}, nil
}
