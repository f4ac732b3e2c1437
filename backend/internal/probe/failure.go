package probe

import (
	"fmt"
	"slices"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// failure is a diagnosis. Whatever its message quotes has been through the sanitizer.
type failure struct {
	code    model.TestCode
	message string
	remedy  string
	// wrongRevision says that the server objected only to the protocol revision.
	wrongRevision bool
	// unreachable says that the request got no reply at all.
	unreachable bool
	// inconclusive says that the test may have lacked what a task has.
	inconclusive bool
	rejection    *model.Rejection
}

func (f *failure) Error() string { return f.message }

func (f *failure) report(result model.TestResult) model.TestResult {
	result.Code, result.Message, result.Remedy, result.Inconclusive = f.code, f.message, f.remedy, f.inconclusive
	result.Rejection = f.rejection
	return result
}

// mayBeDiscover reports whether this could be how an older server takes server/discover.
func (f *failure) mayBeDiscover() bool {
	return f.code == model.TestExited || f.mayBeTransport()
}

// mayBeTransport reports whether this could be how a server takes the wrong transport.
func (f *failure) mayBeTransport() bool {
	return slices.Contains([]model.TestCode{model.TestNotMCP, model.TestServerError, model.TestTimeout}, f.code)
}

var cancelled = &failure{
	code:    model.TestTimeout,
	message: "The test was cancelled before the server had answered.",
	remedy:  "Test again.",
}

func notMCP(message string) *failure {
	return &failure{
		code: model.TestNotMCP, message: message,
		remedy: "Check that this is the MCP server itself, and not a web page or a sign-in proxy. " +
			"A URL usually ends in /mcp, or /sse for sse.",
	}
}

func serverError(message string) *failure {
	return &failure{
		code: model.TestServerError, message: message,
		remedy: "Look for the cause in the server's own log, then test again.",
	}
}

var errNoAnswer = notMCP("The server's answer broke off, or is not an MCP message.")

// wrongBody explains a successful reply that cannot hold what was asked for.
func wrongBody(kind wire.Body) *failure {
	if kind == wire.PageBody {
		return notMCP("The server answered with a web page.")
	}
	return errNoAnswer
}

func (t target) refused(refusal *rpcError) *failure {
	const unsupportedRevision = "-32022"
	if f := t.fromGateway(refusal); f != nil {
		return f
	}
	f := serverError(fmt.Sprintf("The server answered with MCP error %s: %s",
		t.sanitizer.excerpt(string(refusal.Code)), t.sanitizer.excerpt(refusal.Message)))
	f.wrongRevision = string(refusal.Code) == unsupportedRevision
	return f
}

func unknownRevision(revision string) *failure {
	return &failure{
		code:    model.TestNotMCP,
		message: fmt.Sprintf("The server speaks protocol revision %q, which Loadout does not know.", revision),
		remedy:  "Upgrade Loadout, or use a version of the server that speaks a published revision.",
	}
}

func wrongTransport(saved, spoken model.Transport) *failure {
	return &failure{
		code:    model.TestWrongTransport,
		message: fmt.Sprintf("This URL serves MCP over %s, not %s.", spoken, saved),
		remedy:  fmt.Sprintf("Change the transport to %s.", spoken),
	}
}

func tooLarge(limit string) *failure {
	return &failure{
		code:    model.TestTooLarge,
		message: fmt.Sprintf("The server sent more than the limit of %s.", limit),
		remedy:  "Configure the server to offer fewer or smaller tools.",
	}
}
