//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// inMountNamespace is inLoopbackNamespace for a test that mounts disks of its own.
func inMountNamespace(t *testing.T) bool {
	t.Helper()
	attributes := &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 { // PostgreSQL refuses to run as root, so the user stays the same.
		attributes.Cloneflags, attributes.AmbientCaps = syscall.CLONE_NEWUSER, []uintptr{unix.CAP_SYS_ADMIN}
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
	}
	return inNamespace(t, attributes)
}

func mountSmallDisk(t *testing.T, dir string) {
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, unix.Mount("tmpfs", dir, "tmpfs", 0, "size=24m,mode=700"))
	t.Cleanup(func() { require.NoError(t, unix.Unmount(dir, unix.MNT_DETACH)) })
}

func TestAFullDiskGives503UntilThereIsRoom(t *testing.T) {
	t.Parallel()
	if !inMountNamespace(t) {
		return
	}
	for name, start := range map[string]func(*testing.T) (s opsShop, disk string){
		"sqlite": func(t *testing.T) (opsShop, string) {
			disk := t.TempDir()
			mountSmallDisk(t, disk)
			return startOpsShop(t, "", "LOADOUT_DATA_DIR="+disk), disk
		},
		// Its log is on another disk, since PostgreSQL stops when that is full.
		"postgres": func(t *testing.T) (opsShop, string) {
			cluster := startDirectCluster(t, "postgres")
			disk := filepath.Join(cluster.dir, "small")
			mountSmallDisk(t, disk)
			if cluster.owner != nil {
				require.NoError(t, os.Chown(disk, int(cluster.owner.Uid), -1))
			}
			cluster.exec("CREATE TABLESPACE small LOCATION '"+disk+"'", "CREATE DATABASE shop TABLESPACE small")
			return startOpsShop(t, strings.Replace(cluster.url(), "/postgres?", "/shop?", 1)), disk
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, disk := start(t)
			filler := filepath.Join(disk, "filler")
			require.ErrorIs(t, os.WriteFile(filler, make([]byte, 24<<20), 0o600), syscall.ENOSPC)

			opsAwait(t, "a launch to find no room", func() bool {
				reply := s.Admin.Do(opsLaunch, opsRequest)
				if reply.Status != http.StatusCreated {
					require.Equal(t, http.StatusServiceUnavailable, reply.Status, reply.Body)
					require.Contains(t, reply.Body, "is full")
				}
				return reply.Status != http.StatusCreated
			})
			for range 3 {
				s.requireNotReady("is full")
			}

			require.NoError(t, os.Remove(filler))
			s.awaitReady()
			s.Admin.Launch("shop", opsRequest)
		})
	}
}
