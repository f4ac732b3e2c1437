package runner

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"loadout/internal/agents"
)

// apply writes a setup's files and links, and adds its variables and arguments to the command.
func (j *job) apply(setup *agents.Setup) error {
	for _, file := range setup.Files {
		if err := j.makeParent(file.Path); err != nil {
			return err
		}
		if err := os.WriteFile(file.Path, []byte(file.Content), 0o600); err != nil {
			return fmt.Errorf("write the task's files: %w", err)
		}
	}
	// Links come last, so that no file is written through one.
	for _, link := range setup.Links {
		if link.Create && os.MkdirAll(link.Target, 0o700) != nil {
			continue // With a read-only home, the agent keeps its history in the task's folder.
		}
		if err := j.makeParent(link.Path); err != nil {
			return err
		}
		if err := os.Symlink(link.Target, link.Path); err != nil {
			return fmt.Errorf("link your agent's files into the task's folder: %w", err)
		}
	}
	maps.Copy(j.env, setup.Env)
	j.args = slices.Insert(j.args, 1, setup.Args...)
	return nil
}

func (j *job) makeParent(file string) error {
	if !strings.HasPrefix(file, j.dir+"/") {
		return fmt.Errorf("%s is outside the task's folder", file)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return fmt.Errorf("write the task's files: %w", err)
	}
	return nil
}
