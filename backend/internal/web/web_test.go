package web

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	script = strings.Repeat("console.log('loadout');\n", 200)
	built  = fstest.MapFS{
		"index.html":            {Data: []byte(noncePlaceholder)},
		"assets/app-1a2b.js.gz": {Data: zipped(script)},
	}
)

func zipped(text string) []byte {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return buffer.Bytes()
}

func request(files fs.FS, method, path, encoding string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, path, nil)
	r.Header.Set("Accept-Encoding", encoding)
	w := httptest.NewRecorder()
	handler(files).ServeHTTP(w, r)
	return w
}

func TestEveryRouteGetsThePageWithItsOwnNonce(t *testing.T) {
	seen := map[string]bool{noncePlaceholder: true}
	for _, path := range []string{"/", "/index.html", "/projects/shop/mcps?ref=github", "/packages/review/versions/1.0.0"} {
		reply := request(built, http.MethodGet, path, "")
		require.Equal(t, http.StatusOK, reply.Code, path)
		nonce := reply.Body.String()
		assert.False(t, seen[nonce], "the nonce of %s is not fresh", path)
		seen[nonce] = true

		sent := reply.Header().Get("Content-Security-Policy")
		assert.Contains(t, sent, "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-"+nonce+"';")
		assert.NotContains(t, sent, "unsafe")
		assert.Equal(t, "no-store", reply.Header().Get("Cache-Control"))
	}
}

func TestAssetsAreCompressedAndCached(t *testing.T) {
	reply := request(built, http.MethodGet, "/assets/app-1a2b.js", "gzip")
	assert.Contains(t, reply.Header().Get("Cache-Control"), "immutable")
	assert.Contains(t, reply.Header().Get("Content-Type"), "javascript")
	assert.Equal(t, "gzip", reply.Header().Get("Content-Encoding"))
	assert.Equal(t, zipped(script), reply.Body.Bytes())

	assert.Equal(t, script, request(built, http.MethodGet, "/assets/app-1a2b.js", "").Body.String())
}

func TestAMissingAssetIsNeitherThePageNorCached(t *testing.T) {
	reply := request(built, http.MethodGet, "/assets/app-old.js", "")
	assert.Equal(t, http.StatusNotFound, reply.Code)
	assert.Empty(t, reply.Header().Get("Cache-Control"))
}

func TestOnlyReadsAreServed(t *testing.T) {
	assert.Equal(t, http.StatusMethodNotAllowed, request(built, http.MethodPost, "/projects", "").Code)
}

func TestWithoutABuildThePageSaysHowToMakeOne(t *testing.T) {
	assert.Contains(t, request(fstest.MapFS{".gitkeep": {}}, http.MethodGet, "/", "").Body.String(), "make build")
}
