package probe

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/wire"
)

func TestAPassingResultIsRedacted(t *testing.T) {
	t.Parallel()
	tool := fmt.Sprintf(`{"name":"search","description":"Uses %[1]s\u0000\u001b[2J","inputSchema":{"default":"%[1]s"}}`, token)
	server := offering(tool).on("initialize", says(strings.Replace(hello, "scripted", token, 1)))
	result := passes(t, hosted(t, model.HTTP, server))

	sent, err := wire.ReadPinnable([]byte(tool))
	require.NoError(t, err)
	assert.Equal(t, credential.Redacted, result.ServerInfo.Name)
	assert.Equal(t, "Uses [redacted]\uFFFD\uFFFD[2J", result.Tools[0].Description)
	assert.Equal(t, sent.Digest, result.Tools[0].Digest, "the gateway digests the tool as it was sent")
	assert.Contains(t, string(result.Tools[0].Definition), `{"default":"[redacted]"}`)
	assert.NotContains(t, string(result.Tools[0].Definition), token)
}

func TestAToolWithACredentialInItsNameIsLeftOut(t *testing.T) {
	t.Parallel()
	result := passes(t, hosted(t, model.HTTP, offering(`{"name":"as-`+token+`"},{"name":"search","inputSchema":{"type":"object"}}`)))
	require.Len(t, result.Tools, 1)
	assert.Equal(t, "search", result.Tools[0].Name)
	assert.Equal(t, 1, result.ToolCount)
	assert.Equal(t, "Left out: 1 tool with a credential in the name.", result.Message)
}

func TestAShortSecretLeavesAToolsNameAlone(t *testing.T) {
	t.Parallel()
	conn := hosted(t, model.HTTP, offering(`{"name":"query_postgres","description":"As postgres"}`))
	conn.Sensitive = []string{"postgres"}
	tool := passes(t, conn).Tools[0]
	assert.Equal(t, "query_postgres", tool.Name)
	assert.Equal(t, "As [redacted]", tool.Description)
}

func TestAnEchoedQueryIsRedacted(t *testing.T) {
	t.Parallel()
	conn := hosted(t, model.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "Cannot POST "+r.RequestURI, http.StatusNotFound)
	}))
	conn.URL += "?sig=signed"
	assert.Contains(t, fails(t, model.TestNotMCP, conn).Message, "Cannot POST /mcp[redacted]")
}

func TestNoCutLeavesAPieceOfAValue(t *testing.T) {
	t.Parallel()
	secret := strings.Repeat("Z", 999) + "Q"
	sanitizer := newSanitizer(model.Connection{Sensitive: []string{secret}})
	for shift := range 20 {
		said := strings.Repeat("é", excerptBytes/2-10) + strings.Repeat(".", shift) + secret
		assert.NotContains(t, sanitizer.excerpt(said), "Z")
		assert.True(t, utf8.ValidString(sanitizer.excerpt(said)))
	}

	// Redaction shrinks this output so much that the cut at its start would come into view.
	huge := strings.Repeat(secret, 50) + "!"
	output := credential.NewTail(&model.Connection{Sensitive: []string{huge}})
	fmt.Fprint(output, strings.Repeat(huge, 30))
	assert.NotContains(t, output.String(), "Q")
}

// It is not parallel, because it counts the bytes that are allocated.
func TestALongListOrErrorIsNotTakenApart(t *testing.T) {
	const count = 1 << 20
	hello := handshakeResult{Revisions: []byte("[" + strings.Repeat(`"",`, count) + `""]`)}
	words, sanitizer := strings.Repeat("a ", count), newSanitizer(model.Connection{})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.Empty(t, hello.revisions())
	assert.Equal(t, words[:excerptBytes]+"…", sanitizer.excerpt(words))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4*len(words)))
}
