package wire_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// These digests are those of a released Loadout, and are in users' pins. If the test fails, change the code or the
// JSON module's version and not the digest: with another one, every pinned tool would count as changed.
func TestReleasedPinsStillMatchTheirTools(t *testing.T) {
	for name, test := range map[string]struct{ tool, want string }{
		"name alone": {`{"name":"read"}`,
			"sha256:6a7296be2d50ccb2ca26b9ea6ec1692b395c27c07fdfe9a1a705c0e1c04a3b99"},
		"empty members": {`{"name":"read","title":"","description":null,"inputSchema":{},"annotations":[]}`,
			"sha256:6a7296be2d50ccb2ca26b9ea6ec1692b395c27c07fdfe9a1a705c0e1c04a3b99"},
		"every member": {`{"title": "Read", "name": "read", "description": "Reads a file.", "_meta": {"a": 1}, "icons": [],
			"inputSchema": {"type": "object", "required": ["path"], "properties": {"path": {"type": "string", "default": null}}},
			"outputSchema": {"type": "object", "properties": {}}, "annotations": {"readOnlyHint": true, "openWorldHint": false}}`,
			"sha256:b5db8d3b41c19ff9427025350b5d3366ef30de91f9f131d9febc970a91de0e93"},
		"other letter case": {`{"Name":"read","DESCRIPTION":"Reads.","input_schema":{"type":"object"}}`,
			"sha256:ac73ff20e69a8cbc3b2543687f8cc8904a36faf12afe4ce34fc7168efbaac9f0"},
		"outside ASCII": {`{"name":"é","description":"日本😀 \ud83d\ude00 \u00e9 e\u0301 \u2028\u2029\ufeff"}`,
			"sha256:7740c1889ebd52325ce9de91bbbe2899adec9d81e86abae55f7f8494883589bc"},
		"HTML": {`{"name":"read","description":"<a href=\"\/\">&amp;'\u003c\\"}`,
			"sha256:deb066473d953d666146b9bc1f4dd97ef8da80f26eaea7fd4ed7ccbef7ca190b"},
		"control characters": {`{"name":"read","description":"\u0000\u0001\b\f\n\r\t\u001B\u007f"}`,
			"sha256:4e860120d35736b0ddcb22b3ae5a24f62b748dc7c1c86f12bd4e4da72241f576"},
		"half a surrogate pair": {`{"name":"read","description":"cut \ud83d"}`,
			"sha256:a934b36fbcfae5b8bf39dca3f2e6e96c20cf6b249393c99c8f58142dbd39a2ad"},
		"numbers": {`{"name":"read","inputSchema":{"enum":[1.0,-0,1e2,1E21,0.0000001,9007199254740993,0.30000000000000004]}}`,
			"sha256:1cd41f7d56bce971c7195ff199e2de416c48cf2187cb3ee927abbbe69db19e66"},
		"order of keys": {`{"name":"read","inputSchema":{"😀":1,"\uff5e":2,"a":3,"B":4,"":5,"10":6,"9":7}}`,
			"sha256:41d0356137dc620d2d7091c728ba0827389ef0c16bb4485d0d6ea4c5a764fd2e"},
	} {
		assert.True(t, read(t, test.tool).Matches(test.want), name)
	}
}
