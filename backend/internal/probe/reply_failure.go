package probe

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// maxErrorBytes is the longest error body that is quoted. A longer one would have to be cut before it is redacted.
const maxErrorBytes = 64 << 10

// checkReply explains a reply that carries no MCP message. It returns nil for one that may.
func (t target) checkReply(response *http.Response) *failure {
	status := response.StatusCode
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	// A message to an sse server is only acknowledged, in any words.
	isSSEMessage := t.Transport == model.SSE && response.Request.Method == http.MethodPost
	acknowledged := status != http.StatusOK || response.ContentLength == 0 || isSSEMessage
	switch {
	case status/100 == 2 && mediaType == "text/html" && !acknowledged:
		return notMCP("The server answered with a web page.")
	case status/100 == 2:
		return nil
	}

	var body []byte
	if mediaType != "text/html" && mediaType != "text/event-stream" {
		whole, err := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes+1))
		if err == nil && len(whole) <= maxErrorBytes {
			body = whole
		}
	}
	var reply struct {
		Version string         `json:"jsonrpc"`
		Error   *jsonrpc.Error `json:"error"`
	}
	isRefusal := json.Unmarshal(body, &reply) == nil && reply.Version != "" && reply.Error != nil
	message := strings.TrimSpace(fmt.Sprintf("The server answered %d %s", status, http.StatusText(status)))
	if quote := t.sanitizer.excerpt(string(body)); quote != "" {
		message += ": " + quote
	} else {
		message += "."
	}
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return t.unauthorized(response, message)
	case isRefusal:
		return t.refusal(reply.Error)
	case status == http.StatusTooManyRequests:
		return &failure{
			code: model.TestServerError, message: message,
			remedy: "Wait for the server's rate limit to pass, then test again.",
		}
	case status >= http.StatusInternalServerError:
		return serverError(message)
	default:
		return notMCP(message)
	}
}

func (t target) unauthorized(response *http.Response, message string) *failure {
	f := &failure{code: model.TestUnauthorized, message: message}
	challenge := strings.ToLower(strings.Join(response.Header.Values("WWW-Authenticate"), ","))
	if response.StatusCode == http.StatusUnauthorized && strings.Contains(challenge, "resource_metadata") {
		f.code = model.TestOAuthRequired
	}
	sentCredential := slices.ContainsFunc(t.Headers, func(header model.Pair) bool {
		return credential.Detect(header.Name, header.Value) == credential.Likely
	})
	switch {
	case sentCredential:
		f.remedy = `Check that the credential is current and has the right scopes, ` +
			`and that its header's name and prefix (often "Bearer ") are what the server expects.`
	case f.code == model.TestOAuthRequired:
		f.remedy = `The server wants an OAuth sign-in, which an unattended task cannot do. ` +
			`Create a token with its provider, and send it in an Authorization header with the prefix "Bearer ".`
	default:
		f.remedy = `Add the header that the server expects, ` +
			`usually Authorization with the prefix "Bearer " and a stored secret.`
	}
	return f
}
