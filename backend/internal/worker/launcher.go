package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"loadout/internal/model"
	"loadout/internal/privatefile"
	"loadout/internal/sandbox"
	"loadout/internal/subprocess"
)

const folderPrefix = "loadout-worker-"

// launcher starts commands, each in a home of its own and a sandbox.
type launcher struct {
	options *Options
	// parent holds the folders of this user's workers.
	parent   string
	packages *packages

	mu sync.Mutex
	// folder is made for the first command.
	folder *privatefile.Folder
}

func newLauncher(ctx context.Context, options *Options) *launcher {
	l := &launcher{options: options, parent: cmp.Or(options.Dir, os.TempDir())}
	l.packages = &packages{ctx: ctx, launcher: l, downloads: map[string]*download{}}
	privatefile.RemoveAbandoned(l.parent, folderPrefix)
	return l
}

// close is called when its context and every command have ended.
func (l *launcher) close() {
	l.packages.running.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.folder != nil {
		_ = l.folder.Remove() // The next start tries again.
		l.folder = nil
	}
}

// start is a probe.Starter.
func (l *launcher) start(ctx context.Context, conn model.Connection, stderr io.Writer) (*sandbox.Process, error) {
	pkg, err := l.packages.await(ctx, conn)
	if err != nil {
		return nil, err
	} else if pkg != nil {
		conn.Env = append([]model.Pair{pkg.offline}, conn.Env...)
	}
	home, err := l.newHome()
	if err != nil {
		return nil, fmt.Errorf("making its home: %w", err)
	}
	command, err := l.prepare(conn, home)
	// The package comes last: its links may lead anywhere, and what this process writes is not confined.
	if err == nil && pkg != nil {
		err = l.packages.install(pkg, home)
	}
	if err != nil {
		return nil, errors.Join(err, privatefile.RemoveAll(home))
	}
	return sandbox.Start(command, stderr)
}

// newHome returns an empty folder, by its real path.
func (l *launcher) newHome() (home string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// A cleaner of temporary files may have taken the last one.
	if l.folder == nil || subprocess.CheckFolder(l.folder.Path) != nil {
		if l.folder, err = privatefile.NewFolder(l.parent, folderPrefix); err != nil {
			return "", fmt.Errorf("%w; LOADOUT_WORKER_DIR chooses another place", err)
		}
	}
	// With this in it the folder is never empty, and so never taken for one that another worker is just making.
	homes := filepath.Join(l.folder.Path, "homes")
	if err = os.MkdirAll(homes, 0o700); err == nil {
		home, err = os.MkdirTemp(homes, "")
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(home)
}

func (l *launcher) prepare(conn model.Connection, home string) (sandbox.Command, error) {
	temporary := filepath.Join(home, "tmp")
	folders := []string{temporary, filepath.Join(home, filepath.Base(anyWorkspace))}
	conn = inHome(conn, home)
	if strings.HasPrefix(conn.Dir, home+"/") {
		folders = append(folders, conn.Dir)
	}
	for _, folder := range folders {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return sandbox.Command{}, fmt.Errorf("making its folders: %w", err)
		}
	}
	conn.Env = slices.Insert(conn.Env, 0, model.Pair{Name: "TMPDIR", Value: temporary})
	command, err := subprocess.Prepare(conn, home)
	if err == nil && l.options.Sandbox() == nil {
		command.Policy = &sandbox.Policy{Home: home, Read: l.readable(subprocess.InFolder(command.Dir, command.Path))}
	}
	return command, err
}

// readable lists what a program may read. A row can set its PATH, but only the worker's own opens folders.
func (l *launcher) readable(program string) []string {
	allowed := slices.Concat(
		sandbox.System(), sandbox.SearchPath(os.Getenv("PATH")), sandbox.Program(program), subprocess.CAFiles(),
		l.options.ReadPaths(),
	)
	hidden := slices.Clone(l.options.Hidden)
	entries, _ := os.ReadDir(l.parent) // A home has just been made there.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), folderPrefix) {
			hidden = append(hidden, filepath.Join(l.parent, entry.Name()))
		}
	}
	return sandbox.Without(allowed, hidden)
}
