package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"os"
	"sync"
	"sync/atomic"

	_ "modernc.org/sqlite" // The SQLite driver that needs no C compiler.
)

func (db *database) openSQLite(path string) (err error) {
	if db.file, err = openSQLiteFile(path); err != nil {
		return err
	}
	address := "file:" + (&url.URL{Path: path}).EscapedPath() + "?_time_format=sqlite&_pragma=busy_timeout(10000)"
	readOnly := address + "&_pragma=query_only(1)"
	durable := address + "&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_pragma=fullfsync(1)" + // On macOS, a plain fsync leaves the data in the drive's cache.
		"&_pragma=foreign_keys(1)&_pragma=secure_delete(FAST)" +
		// Launches in many projects touch many index pages. With 16 MB of cache and 32 of journal, those are read
		// and written back less often. The driver's allocator takes twice a cache's size, outside Go's heap.
		"&_pragma=cache_size(-16384)&_pragma=wal_autocheckpoint(8192)" +
		// A statement that writes many rows first copies each page that it changes, by default to a temporary file.
		"&_pragma=temp_store(MEMORY)"
	var failed [4]error
	db.writerPool, failed[0] = sql.Open("sqlite", durable)
	db.readerPool, failed[1] = sql.Open("sqlite", readOnly)
	db.monitor.pool, failed[2] = sql.Open("sqlite", readOnly)
	db.file.keeper, failed[3] = sql.Open("sqlite", readOnly)
	return errors.Join(failed[:]...)
}

// sqliteFile notices when the database's file is no longer the one that was opened.
//
// A file that was moved into its place has another inode. One that was copied over it shows in the header, whose
// user_version is a counter: it starts at random, and each heartbeat raises it.
type sqliteFile struct {
	// handle stays open, since closing any descriptor of a file gives up the process's locks on it.
	handle *os.File
	// keeper has one idle connection, since SQLite itself removes the journal when its last connection closes.
	keeper      *sql.DB
	journalPath string
	journal     os.FileInfo
	journalLost atomic.Bool

	mu       sync.Mutex
	seen     os.FileInfo
	counter  uint32
	replaced bool
}

// maxCounterStep is more heartbeats than come between two checkpoints, which is when the header reaches the file.
const maxCounterStep = 1 << 20

func openSQLiteFile(path string) (*sqliteFile, error) {
	// SQLite would create the file readable by everyone, and gives its journal the file's mode.
	handle, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	return &sqliteFile{handle: handle}, nil
}

func (f *sqliteFile) close() error {
	if f == nil {
		return nil
	}
	return errors.Join(f.keeper.Close(), f.handle.Close())
}

// checkFile fails, for good, once the SQLite file or its journal has been replaced.
func (db *database) checkFile() error {
	if db.file == nil {
		return nil
	}
	return db.file.check()
}

func (f *sqliteFile) check() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.seen != nil && !f.replaced {
		f.replaced, err = f.isReplaced()
	}
	switch {
	case f.replaced:
		return errFileReplaced
	case f.journalLost.Load():
		return errJournalLost
	}
	return err
}

// lookForJournal comes after a commit, which a crash would undo if its journal has gone.
func (f *sqliteFile) lookForJournal() {
	if f == nil || f.journal == nil {
		return
	}
	now, err := os.Stat(f.journalPath)
	if errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(now, f.journal) {
		f.journalLost.Store(true)
	}
}

func (f *sqliteFile) watchJournal(ctx context.Context) error {
	// SQLite follows links, and keeps the journal beside the file that they lead to.
	// Reading a table makes the connection open it.
	const ownPath = "SELECT file || '-wal' FROM pragma_database_list WHERE seq = 0 AND EXISTS (SELECT 1 FROM revisions)"
	err := f.keeper.QueryRowContext(ctx, ownPath).Scan(&f.journalPath)
	if err == nil {
		f.journal, err = os.Stat(f.journalPath)
	}
	return err
}

func (f *sqliteFile) isReplaced() (bool, error) {
	now, err := os.Stat(f.handle.Name())
	switch {
	case errors.Is(err, os.ErrNotExist):
		return true, nil
	case err != nil:
		return false, err
	case !os.SameFile(now, f.seen):
		return true, nil
	case now.Size() == f.seen.Size() && now.ModTime().Equal(f.seen.ModTime()):
		return false, nil
	}
	counter, ok, err := f.readCounter()
	if err != nil {
		return false, err
	}
	// A counter that has fallen wraps round to a large step.
	if !ok || f.counter != 0 && counter-f.counter > maxCounterStep {
		return true, nil
	}
	f.seen, f.counter = now, counter
	return false, nil
}

// readCounter reports false for a file that is cut short, or that is not in WAL mode, as a backup is not.
func (f *sqliteFile) readCounter() (counter uint32, ok bool, err error) {
	const writeVersion, wal, userVersion = 18, 2, 60
	var header [userVersion + 4]byte
	if _, err = f.handle.ReadAt(header[:], 0); errors.Is(err, io.EOF) {
		return 0, false, nil
	}
	return binary.BigEndian.Uint32(header[userVersion:]), header[writeVersion] == wal, err
}

// watchFile takes the file as it is for the right one.
func (s *Store) watchFile(ctx context.Context) (err error) {
	f := s.db.file
	if f.counter, _, err = f.readCounter(); err == nil && f.counter == 0 {
		if err = s.inTx(ctx, Runtime, (*Tx).raiseCounter); err == nil {
			_, err = s.db.writerPool.ExecContext(ctx, "PRAGMA wal_checkpoint(FULL)")
		}
		if err == nil {
			f.counter, _, err = f.readCounter()
		}
	}
	if err == nil {
		err = f.watchJournal(ctx)
	}
	if err != nil {
		return fmt.Errorf("mark the SQLite file: %w", err)
	}
	f.seen, err = f.handle.Stat()
	return err
}

// raiseCounter adds one to the counter in a SQLite file's header, or starts it.
func (tx *Tx) raiseCounter() error {
	counters, err := scan[int32]("read the file's counter", tx.db.Raw("PRAGMA user_version"))
	if err != nil {
		return err
	}
	next := cmp.Or(counters[0], rand.Int32N(1<<30)) + 1
	tx.queueSQL("raise the file's counter", fmt.Sprintf("PRAGMA user_version = %d", next))
	return nil
}
