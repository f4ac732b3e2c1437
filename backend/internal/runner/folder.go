package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"loadout/internal/model"
)

const folderPrefix = "loadout-task-"

// makeFolder gives the job a folder that only this user can open, and that is deleted after it.
func (j *job) makeFolder(agent model.Agent) error {
	parent, err := filepath.Abs(folderParent(agent))
	if err != nil {
		return fmt.Errorf("find a place for the task's folder: %w", err)
	}
	if j.dir, err = os.MkdirTemp(parent, folderPrefix); err != nil {
		return fmt.Errorf("cannot make the task's folder, so set TMPDIR to a writable one: %w", err)
	}
	j.env["LOADOUT_TASK_DIR"] = j.dir
	held, err := lockFolder(j.dir)
	if err != nil {
		return errors.Join(fmt.Errorf("lock the task's folder: %w", err), os.Remove(j.dir))
	}
	j.atExit(func() error {
		defer held.Close()
		removeAbandoned(parent)
		if err := os.RemoveAll(j.dir); err != nil {
			return fmt.Errorf("delete the task's folder, which holds its credentials: %w", err)
		}
		return nil
	})
	return nil
}

// folderParent prefers the user's runtime folder, which is in memory and outside any agent's writable sandbox.
func folderParent(agent model.Agent) string {
	if dir := os.Getenv("XDG_RUNTIME_DIR"); isWritable(dir) {
		return dir
	}
	// Codex will not set up its helper programs in a home under the temporary folder.
	if agent == model.Codex {
		if dir, err := os.UserCacheDir(); err == nil && os.MkdirAll(dir, 0o700) == nil && isWritable(dir) {
			return dir
		}
	}
	return os.TempDir()
}

func isWritable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }

func isOwn(info os.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() }

// lockFolder marks a folder as in use until the file is closed or this process dies.
func lockFolder(dir string) (*os.File, error) {
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// removeAbandoned deletes the folders that this user's runs left behind when they were killed outright.
func removeAbandoned(parent string) {
	found, _ := os.ReadDir(parent) // The next run tries again.
	for _, entry := range found {
		if !strings.HasPrefix(entry.Name(), folderPrefix) {
			continue
		}
		// A new folder may not have been locked yet.
		info, err := entry.Info()
		if err != nil || time.Since(info.ModTime()) < time.Minute || !isOwn(info) {
			continue
		}
		if abandoned, err := lockFolder(filepath.Join(parent, entry.Name())); err == nil {
			_ = os.RemoveAll(abandoned.Name())
			abandoned.Close()
		}
	}
}
