//go:build !linux

package upstream

import "net"

// acknowledged is known only on Linux. Elsewhere a request is repeated only if none of it was written.
func acknowledged(net.Conn) (bytes int64) { return 0 }
