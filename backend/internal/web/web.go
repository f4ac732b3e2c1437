// Package web serves the dashboard that is embedded in the binary.
//
// The files are read from the executable when they are asked for,
// so the dashboard costs nothing until someone opens it.
package web

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/rand"
	"embed"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
)

// dist is written by the frontend's build. Without one it holds only a placeholder.
//
//go:embed all:dist
var dist embed.FS

//go:embed unbuilt.html
var unbuilt []byte

// noncePlaceholder is html.cspNonce in frontend/vite.config.ts.
const noncePlaceholder = "LOADOUT_STYLE_NONCE"

// policy allows no inline script and no other origin. The nonce is for the style elements that Mantine adds.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-" + noncePlaceholder + "'; " +
	"img-src 'self' data:; font-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// Handler serves the dashboard's files, and its page for every other path, since the routes live in the browser.
func Handler() http.Handler {
	files, _ := fs.Sub(dist, "dist") // Sub fails only for an invalid path.
	return handler(files)
}

func handler(files fs.FS) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /assets/{name}", func(w http.ResponseWriter, r *http.Request) { serveAsset(w, r, files) })
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { servePage(w, files) })
	return mux
}

// serveAsset sends a file that the build has already compressed.
func serveAsset(w http.ResponseWriter, r *http.Request, files fs.FS) {
	name := r.PathValue("name")
	file, err := files.Open("assets/" + name + ".gz")
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	header := w.Header()
	var body io.Reader = file
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		header.Set("Content-Encoding", "gzip")
	} else if body, err = gzip.NewReader(file); err != nil {
		http.Error(w, "The dashboard's build is damaged.", http.StatusInternalServerError)
		return
	}
	header.Set("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream"))
	header.Set("Cache-Control", "public, max-age=31536000, immutable") // The name holds a hash of the content.
	header.Set("Vary", "Accept-Encoding")
	header.Set("X-Content-Type-Options", "nosniff")
	_, _ = io.Copy(w, body) // A failure means that the browser left.
}

func servePage(w http.ResponseWriter, files fs.FS) {
	page, err := fs.ReadFile(files, "index.html")
	if err != nil {
		page = unbuilt
	}
	nonce := rand.Text()
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", strings.Replace(policy, noncePlaceholder, nonce, 1))
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	page = bytes.ReplaceAll(page, []byte(noncePlaceholder), []byte(nonce))
	_, _ = w.Write(page) // A failure means that the browser left.
}
