package gateway

import (
	"errors"
	"io"
	"net/http"
	"slices"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// readRequest reads what the client asks. Only a POST has its body sent on.
func (x *exchange) readRequest() error {
	switch x.request.Method {
	case http.MethodPost:
		return x.readMessages()
	case http.MethodGet:
		return x.gateway.open.markEndless(x)
	case http.MethodDelete:
		return nil
	default:
		x.writer.Header().Set("Allow", "GET, POST, DELETE")
		return errMethod
	}
}

func (x *exchange) readMessages() (err error) {
	if x.request.ContentLength > model.MaxMessageBytes {
		return errRequestTooLarge
	}
	x.body, err = io.ReadAll(http.MaxBytesReader(x.writer, x.request.Body, model.MaxMessageBytes))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errRequestTooLarge
	}
	if err == nil {
		x.pending, err = wire.ReadRequests(x.body)
	}
	if err != nil {
		return badRequest(wire.CodeInvalidRequest, "malformed", "The body is not a JSON-RPC message that can be read in only one way", err)
	}
	for i := range x.pending {
		if err := x.pending[i].CheckHeaders(x.request.Header["Mcp-Method"], x.request.Header["Mcp-Name"]); err != nil {
			return badRequest(wire.CodeHeaderMismatch, "header_mismatch", "The request contradicts itself", err)
		}
	}
	if slices.ContainsFunc(x.pending, wire.Request.IsSubscription) {
		return x.gateway.open.markEndless(x)
	}
	return nil
}
