package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"loadout/internal/privatefile"
)

// copyDelay keeps the making of a package's next copy from slowing the process that took the last.
const copyDelay = time.Second

// copyAhead keeps one copy of a package ready, since making it takes about half as long as starting the server does.
func (p *packages) copyAhead(ctx context.Context, d *download) {
	for {
		select {
		case <-time.After(copyDelay):
		case <-ctx.Done():
			return
		}
		dir, err := p.newCopy(d)
		if err != nil {
			return // The next process makes its own, and says why it cannot.
		}
		select {
		case d.copies <- dir:
		case <-ctx.Done():
			_ = privatefile.RemoveAll(dir) // It goes with the worker's folder at the latest.
			return
		}
	}
}

func (p *packages) newCopy(d *download) (string, error) {
	dir, err := p.launcher.newHome()
	if err != nil {
		return "", err
	}
	if err := os.CopyFS(dir, movable{os.DirFS(d.home), d.home}); err != nil {
		return "", errors.Join(err, privatefile.RemoveAll(dir))
	}
	return dir, nil
}

// install puts a copy of a package in a home.
func (p *packages) install(d *download, home string) (err error) {
	var dir string
	select {
	case dir = <-d.copies:
	default:
		dir, err = p.newCopy(d)
	}
	if err == nil {
		err = errors.Join(merge(dir, home), privatefile.RemoveAll(dir))
	}
	if err != nil {
		p.drop(d) // A cleaner of temporary files may have been at it.
		return fmt.Errorf("copying its package: %w", err)
	}
	return nil
}

// merge moves the entries of one folder to another. It replaces nothing, and follows no link.
func merge(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch existing, missing := os.Lstat(target); {
		case missing != nil:
			err = os.Rename(source, target)
		case existing.IsDir() && entry.IsDir():
			err = merge(source, target)
		default:
			err = &fs.PathError{Op: "move", Path: target, Err: fs.ErrExist}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// movable is a folder whose links to itself are relative, so that a copy's lead to the copy.
type movable struct {
	fs.FS
	root string
}

func (m movable) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(m.FS, name) }

func (m movable) ReadLink(name string) (string, error) {
	target, err := fs.ReadLink(m.FS, name)
	if err != nil || !strings.HasPrefix(target, m.root+"/") {
		return target, err
	}
	return filepath.Rel(filepath.Dir(filepath.Join(m.root, name)), target)
}
