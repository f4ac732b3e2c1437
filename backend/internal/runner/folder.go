package runner

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"loadout/internal/agents"
	"loadout/internal/model"
)

const folderPrefix = "loadout-task-"

// makeFolder gives the job a folder that only this user can open, and that is deleted after it.
func (j *job) makeFolder(agent model.Agent) error {
	parent, err := filepath.Abs(folderParent(agent))
	if err != nil {
		return err
	}
	if j.dir, err = os.MkdirTemp(parent, folderPrefix); err != nil {
		return fmt.Errorf("cannot make the task's folder, so set TMPDIR to a writable one: %w", err)
	}
	j.env["LOADOUT_TASK_DIR"] = j.dir
	held, err := lock(j.dir)
	if err != nil {
		return errors.Join(err, os.Remove(j.dir))
	}
	j.atExit(func() error {
		defer held.Close()
		sweep(parent)
		return os.RemoveAll(j.dir)
	})
	return nil
}

// folderParent prefers the user's runtime folder, which is in memory and outside any agent's writable sandbox.
func folderParent(agent model.Agent) string {
	if dir := os.Getenv("XDG_RUNTIME_DIR"); unix.Access(dir, unix.W_OK) == nil {
		return dir
	}
	// Codex will not set up its helper programs in a home under the temporary folder.
	if dir, err := os.UserCacheDir(); agent == model.Codex && err == nil && os.MkdirAll(dir, 0o700) == nil && unix.Access(dir, unix.W_OK) == nil {
		return dir
	}
	return os.TempDir()
}

// lock marks a folder as in use until the file is closed or this process dies.
func lock(dir string) (*os.File, error) {
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// sweep deletes the folders that this user's runs left behind when they were killed outright.
func sweep(parent string) {
	found, _ := os.ReadDir(parent) // Sweeping is a courtesy, and the next run tries again.
	for _, entry := range found {
		if !strings.HasPrefix(entry.Name(), folderPrefix) {
			continue
		}
		// A new folder may not have been locked yet.
		info, err := entry.Info()
		if err != nil || time.Since(info.ModTime()) < time.Minute || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() {
			continue
		}
		if abandoned, err := lock(filepath.Join(parent, entry.Name())); err == nil {
			_ = os.RemoveAll(abandoned.Name())
			abandoned.Close()
		}
	}
}

// apply writes a setup's files and links, and adds its variables and arguments to the command.
func (j *job) apply(setup *agents.Setup) error {
	for _, file := range setup.Files {
		if err := j.makeParent(file.Path); err != nil {
			return err
		}
		if err := os.WriteFile(file.Path, []byte(file.Content), 0o600); err != nil {
			return err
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
			return err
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
	return os.MkdirAll(filepath.Dir(file), 0o700)
}
