package server

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"loadout/internal/keyring"
	"loadout/internal/privatefile"
)

// lockedKeyFile is the generated key file while it is being rotated.
// It holds one key, and during a rotation the new one before it.
type lockedKeyFile struct {
	path   string
	keys   []string
	folder *os.File
}

// lockKeyFile keeps other rotations out, since each would overwrite the other's new key.
func lockKeyFile(path string) (*lockedKeyFile, error) {
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("open the key's folder: %w", err)
	}
	file := &lockedKeyFile{path: path, folder: folder}
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		file.unlock()
		return nil, fmt.Errorf("another rotation seems to be running: lock %s: %w", folder.Name(), err)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		file.unlock()
		return nil, fmt.Errorf("read the encryption key: %w", err)
	}
	for key := range strings.SplitSeq(string(content), ",") {
		file.keys = append(file.keys, strings.TrimSpace(key))
	}
	return file, nil
}

func (f *lockedKeyFile) unlock() { _ = f.folder.Close() } // Nothing was written through it.

// addKey puts a new key first, unless an unfinished rotation has done so.
func (f *lockedKeyFile) addKey() error {
	if len(f.keys) > 1 {
		return nil
	}
	f.keys = []string{keyring.Generate(), f.keys[0]}
	return writeKeys(f.path, f.keys...)
}

// retireOldKeys moves every key but the first to a file of its own, named by its ID, and returns their paths.
func (f *lockedKeyFile) retireOldKeys() (paths []string, err error) {
	for _, key := range f.keys[1:] {
		old, err := keyring.Parse(key)
		if err != nil {
			return nil, err
		}
		path := filepath.Join(filepath.Dir(f.path), "retired-"+old.PrimaryID()+".key")
		if err := writeKeys(path, key); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, writeKeys(f.path, f.keys[0])
}

// writeKeys returns only once the file is on disk: nothing may be encrypted with a key that could still be lost.
func writeKeys(path string, keys ...string) error {
	return privatefile.ReplaceDurably(path, func(file *os.File) error {
		if _, err := file.WriteString(strings.Join(keys, ",") + "\n"); err != nil {
			return err
		}
		return keepOwner(file, path)
	})
}

// keepOwner gives a file the owner of the one that it replaces, so that the server can read what root has rewritten.
func keepOwner(file *os.File, replaced string) error {
	var old unix.Stat_t
	if os.Geteuid() == 0 && unix.Stat(replaced, &old) == nil {
		return file.Chown(int(old.Uid), int(old.Gid))
	}
	return nil
}
