package worker

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"

	"loadout/internal/wire"
)

const (
	// commandHeader has the length of the command with which a request's body starts, if it does.
	commandHeader = "Loadout-Command-Length"
	// failureStatus is that of a reply that holds an Error.
	failureStatus = http.StatusBadGateway
	// maxCommandBytes is above a task's limit on secrets, which a command repeats.
	maxCommandBytes = 32 << 20
)

// Handler serves replicas that have the token. Anyone may ask for /healthz.
func (w *Worker) Handler(token string) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("/mcp/{digest}", w.handleMCP)
	routes.Handle("POST /status", handle(func(r *http.Request, _ struct{}) (status, error) {
		status, err := w.status(r.Context())
		status.Obstacle = w.obstacle()
		return status, err
	}))
	routes.Handle("POST /end", handle(func(r *http.Request, gone Dependencies) (struct{}, error) {
		return struct{}{}, w.end(r.Context(), gone)
	}))
	routes.Handle("POST /report", handle(func(r *http.Request, server string) (Report, error) {
		return w.report(r.Context(), server)
	}))
	routes.Handle("POST /test", handle(func(r *http.Request, command Command) (any, error) {
		return w.test(r.Context(), &command)
	}))

	want := sha256.Sum256([]byte("Bearer " + token))
	return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		switch got := sha256.Sum256([]byte(r.Header.Get("Authorization"))); {
		case r.URL.Path == "/healthz":
			_, _ = io.WriteString(rw, "ok\n")
		case subtle.ConstantTimeCompare(got[:], want[:]) != 1:
			http.Error(rw, "This is a Loadout worker. It needs its token.", http.StatusUnauthorized)
		default:
			routes.ServeHTTP(rw, r)
		}
	})
}

func handle[In, Out any](do func(*http.Request, In) (Out, error)) http.HandlerFunc {
	return func(rw http.ResponseWriter, r *http.Request) {
		var in In
		// Only at the end of the body does the server begin to watch for a caller that hangs up.
		body, err := io.ReadAll(io.LimitReader(r.Body, maxCommandBytes))
		if err == nil {
			err = json.Unmarshal(body, &in)
		}
		var out Out
		if err == nil {
			out, err = do(r, in)
		}
		if err != nil {
			writeFailure(rw, err)
		} else {
			writeJSON(rw, http.StatusOK, out)
		}
	}
}

func writeFailure(rw http.ResponseWriter, err error) {
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		failure = failf("malformed", "The worker could not read a request. Is it as new as Loadout's server?")
	}
	writeJSON(rw, failureStatus, failure)
}

func writeJSON(rw http.ResponseWriter, status int, value any) {
	encoded, _ := json.Marshal(value) // These types always encode.
	rw.Header().Set("Content-Type", wire.JSONType)
	rw.Header().Set("Content-Length", strconv.Itoa(len(encoded)))
	rw.WriteHeader(status)
	_, _ = rw.Write(encoded) // The caller has gone, or has it.
}

func (w *Worker) handleMCP(rw http.ResponseWriter, r *http.Request) {
	command := &Command{digest: r.PathValue("digest")}
	if size, _ := strconv.ParseInt(r.Header.Get(commandHeader), 10, 64); size > 0 {
		if err := json.NewDecoder(io.LimitReader(r.Body, min(size, maxCommandBytes))).Decode(command); err != nil {
			writeFailure(rw, err)
			return
		}
		r.ContentLength -= size
	}
	response, err := w.serve(r, command)
	if err != nil {
		writeFailure(rw, err)
		return
	}
	defer response.Body.Close()
	maps.Copy(rw.Header(), response.Header)
	to := io.Writer(struct{ io.Writer }{rw}) // Its ReadFrom would take a second write for the body.
	if response.ContentLength >= 0 {
		rw.Header().Set("Content-Length", strconv.FormatInt(response.ContentLength, 10))
	} else {
		to = flushing{rw}
	}
	rw.WriteHeader(response.StatusCode)
	_, _ = to.Write(nil)
	size := int64(freeBytes)
	if response.ContentLength > 0 {
		size = min(response.ContentLength, 32<<10)
	}
	_, _ = io.CopyBuffer(to, response.Body, make([]byte, size)) // Either side's end is the stream's.
}

type flushing struct{ http.ResponseWriter }

func (f flushing) Write(part []byte) (int, error) {
	n, err := f.ResponseWriter.Write(part)
	return n, errors.Join(err, http.NewResponseController(f.ResponseWriter).Flush())
}
