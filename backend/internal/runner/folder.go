package runner

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"loadout/internal/model"
	"loadout/internal/privatefile"
	"loadout/internal/sandbox"
)

const folderPrefix = "loadout-task-"

// folder is a task's folder, which only this user can open. It is deleted even if this process is killed.
type folder struct {
	Path            string
	private         *privatefile.Folder
	dismissWatchdog func()
}

func newFolder(agent model.Agent) (*folder, error) {
	private, err := privatefile.NewFolder(folderParent(agent), folderPrefix)
	if err != nil {
		return nil, fmt.Errorf("cannot make the task's folder, so set TMPDIR to a writable one: %w", err)
	}
	return &folder{Path: private.Path, private: private, dismissWatchdog: sandbox.RemoveIfKilled(private.Path)}, nil
}

// Remove deletes the folder, and any beside it that were abandoned.
func (f *folder) Remove() error {
	defer f.dismissWatchdog()
	privatefile.RemoveAbandoned(filepath.Dir(f.Path), folderPrefix)
	if err := f.private.Remove(); err != nil {
		return fmt.Errorf("delete the task's folder, which holds its credentials: %w", err)
	}
	return nil
}

// makeFolder gives the job a folder that is deleted after it.
func (j *job) makeFolder(agent model.Agent) error {
	folder, err := newFolder(agent)
	if err != nil {
		return err
	}
	j.dir, j.env["LOADOUT_TASK_DIR"] = folder.Path, folder.Path
	j.atExit(folder.Remove)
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
