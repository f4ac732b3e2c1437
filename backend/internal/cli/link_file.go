package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"loadout/internal/editors"
	"loadout/internal/model"
)

// editorFile is where an editor keeps its MCP servers. It may not exist yet.
type editorFile struct {
	path string
	// top is the folder above the editor's own, which was there before link.
	top string
	// workspace is the top of the repository that the command was run in.
	workspace string
	// isShared says that the file is that repository's, and not the user's own.
	isShared bool
}

func findEditorFile(editor editors.Editor, global bool) (*editorFile, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	workspace, err := findWorkspace(home)
	if err != nil {
		return nil, err
	}
	if !global && editor.RepositoryFile != "" {
		if isSameFile(workspace, home) {
			return nil, usagef("this is your home folder: run this in a repository, or pass --global")
		}
		path := filepath.Join(workspace, editor.RepositoryFile)
		return &editorFile{path: path, top: workspace, workspace: workspace, isShared: true}, nil
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	paths := editor.UserFiles(editors.Folders{Home: home, Config: config, IsMacOS: runtime.GOOS == "darwin"})
	path, top := filepath.Clean(inUse(paths)), filepath.Clean(config)
	if !strings.HasPrefix(path, top+"/") {
		top = filepath.Clean(home)
	}
	return &editorFile{path: path, top: top, workspace: workspace}, nil
}

// findWorkspace returns the nearest folder below home that has a loadout.yaml or a .git, else the working folder.
func findWorkspace(home string) (string, error) {
	start, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for dir := start; dir != filepath.Dir(dir) && !isSameFile(dir, home); dir = filepath.Dir(dir) {
		for _, name := range []string{projectFileName, ".git"} {
			if mark, err := os.Lstat(filepath.Join(dir, name)); err == nil && (dir == start || !isForeign(mark)) {
				return dir, nil
			}
		}
	}
	return start, nil
}

// inUse returns the first path that exists, else the first whose folder does, else the last.
func inUse(paths []string) string {
	for _, sign := range []func(string) string{filepath.Clean, filepath.Dir} {
		for _, path := range paths {
			if _, err := os.Lstat(sign(path)); err == nil {
				return path
			}
		}
	}
	return paths[len(paths)-1]
}

// edit replaces the file's text with what change makes of it.
func (f *editorFile) edit(change func(string) (string, error)) (changed bool, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s was not changed: %w", f.path, err)
		}
	}()
	target, err := f.target()
	if err != nil {
		return false, err
	}
	old, err := readExactly(target)
	if err != nil {
		return false, err
	}
	text, err := change(old)
	if err != nil || text == old {
		return false, err
	}
	return true, f.write(target, old, text)
}

// target follows links, as to a user's dotfiles. A repository's may have come with a clone, and must stay inside it.
func (f *editorFile) target() (string, error) {
	target, err := followLinks(f.path)
	if err != nil || !f.isShared {
		return target, err
	}
	top, err := filepath.EvalSymlinks(f.workspace)
	if err != nil {
		return "", err
	}
	if within, err := filepath.Rel(top, target); err != nil || !filepath.IsLocal(within) {
		return "", fmt.Errorf("a link leads it out of the repository, to %s", target)
	}
	return target, nil
}

// followLinks is filepath.EvalSymlinks for a path whose end may not exist yet.
func followLinks(path string) (string, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		dir, err := followLinks(filepath.Dir(path))
		return filepath.Join(dir, filepath.Base(path)), err
	}
	target, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is a link to nothing", path)
	}
	return target, err
}

// readExactly decodes nothing, since what it reads is written back.
func readExactly(path string) (string, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return editors.NoFile, nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a regular file")
	case info.Size() > model.MaxBodyBytes:
		return "", fmt.Errorf("it is larger than the limit of %d MiB", model.MaxBodyBytes>>20)
	}
	content, err := os.ReadFile(path)
	return string(content), err
}

func (f *editorFile) write(target, old, text string) error {
	info, err := os.Stat(target)
	switch {
	case err != nil:
	case info.Mode()&0o200 == 0:
		return errors.New("it is read-only") // Its folder would let it be replaced all the same.
	case info.Sys().(*syscall.Stat_t).Nlink > 1:
		return overwrite(target, old, text)
	case text == editors.NoFile && isRegular(f.path): // A symbolic link's target stays, or the link would dangle.
		return f.remove()
	}
	return f.replace(target, text)
}

func isRegular(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// overwrite is for a file with hard links, whose other names would keep the old text if it were replaced.
func overwrite(path, old, text string) error {
	if err := os.WriteFile(path, []byte(text), 0); err != nil {
		return errors.Join(err, os.WriteFile(path, []byte(old), 0))
	}
	return nil
}

// remove deletes the file, and the editor's folders that this leaves empty.
func (f *editorFile) remove() error {
	if err := os.Remove(f.path); err != nil {
		return err
	}
	for dir := filepath.Dir(f.path); dir != f.top && syscall.Rmdir(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}

// replace writes the file all at once, so that an editor never reads half of it.
func (f *editorFile) replace(target, text string) error {
	fileMode, folderMode := fs.FileMode(0o600), fs.FileMode(0o700) // A user's own file comes to hold credentials.
	if f.isShared {
		fileMode, folderMode = 0o666, 0o777
	}
	dir := filepath.Dir(target)
	if err := os.MkdirAll(dir, folderMode); err != nil {
		return err
	}
	next, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(dir), renameio.WithPermissions(fileMode), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer next.Cleanup() //nolint:errcheck // It has something to do only after another error.
	if _, err := next.WriteString(text); err != nil {
		return err
	}
	if old, err := os.Stat(target); err == nil && os.Geteuid() == 0 { // Under sudo, its user must not lose it.
		owner := old.Sys().(*syscall.Stat_t)
		if err := next.Chown(int(owner.Uid), int(owner.Gid)); err != nil {
			return err
		}
	}
	return next.CloseAtomicallyReplace()
}
