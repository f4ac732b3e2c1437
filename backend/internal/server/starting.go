package server

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"time"

	"loadout/internal/model"
)

// slowStart is how long requests simply wait for a server that is starting.
const slowStart = 2 * time.Second

// answerWhileStarting serves a port once the start has become slow, and until started is called. The upgrade of a large
// database takes minutes, and would never finish if a probe of /healthz had the process killed meanwhile.
func answerWhileStarting(listener *net.TCPListener) (started func()) {
	interim := &http.Server{Handler: http.HandlerFunc(answerStarting), ReadHeaderTimeout: slowStart}
	interim.SetKeepAlivesEnabled(false)
	timer := time.AfterFunc(slowStart, func() {
		// It gets a copy of the listener, since it closes what it is given. Without one, requests go on waiting.
		if file, err := listener.File(); err == nil {
			defer file.Close()
			if copied, err := net.FileListener(file); err == nil {
				_ = interim.Serve(copied) // It ends with Shutdown.
			}
		}
	})
	return func() {
		timer.Stop()
		ctx, cancel := context.WithTimeout(context.Background(), slowStart)
		defer cancel()
		_ = interim.Shutdown(ctx) // A client that is slower than that gets its answer all the same.
	}
}

func answerStarting(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/healthz" {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"status":"ok"}`) // Only a client that has gone can fail it.
		return
	}
	const status = http.StatusServiceUnavailable
	w.Header().Set("Content-Type", "application/problem+json")
	w.Header().Set("Retry-After", "5")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(model.Problem{
		Title: http.StatusText(status), Status: status, Code: "unavailable",
		Detail: "Loadout is starting, and may be upgrading its database. Try again shortly.",
	})
}
