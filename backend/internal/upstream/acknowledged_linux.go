package upstream

import (
	"net"

	"golang.org/x/sys/unix"
)

// acknowledged returns how many bytes the peer of a dialled connection has acknowledged, or zero if that is unknown.
func acknowledged(conn net.Conn) (bytes int64) {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return 0
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return 0
	}
	_ = raw.Control(func(fd uintptr) { // It fails if the connection is closed already.
		if info, err := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			bytes = max(0, int64(info.Bytes_acked)-1) // The kernel counts the SYN.
		}
	})
	return bytes
}
