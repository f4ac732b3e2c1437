package probe

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"loadout/internal/model"
)

// limitedReader reads from the server, and fails the session once all that it has sent is past the limit.
type limitedReader struct {
	source  io.Reader
	session *session
}

func (r limitedReader) Read(buffer []byte) (int, error) {
	n, err := r.source.Read(buffer)
	received := int(r.session.received.Add(int64(n)))
	if received > model.MaxMessageBytes {
		failed := tooLarge(fmt.Sprintf("%d MiB", model.MaxMessageBytes>>20))
		r.session.end(failed)
		return 0, failed
	}
	if err := r.session.reserve(bytesPerByte * received); err != nil {
		return 0, err
	}
	return n, err
}

// bytesPerByte is the memory that a test takes for what the server sends: its copies while it is read, and each
// tool's description and canonical form.
const bytesPerByte = 8

// toolList is the tools of a page, which may repeat each other.
type toolList []jsontext.Value

var errTooManyTools = errors.New("too many tools")

// UnmarshalJSONFrom stops at a list that is far too long, where each entry would take ten times its text.
func (l *toolList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if *l = nil; decoder.PeekKind() != '[' {
		return json.UnmarshalDecode(decoder, (*[]jsontext.Value)(l))
	}
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' {
		if len(*l) == 4*model.MaxTools {
			return errTooManyTools
		}
		var tool jsontext.Value
		tool, err = decoder.ReadValue()
		*l = append(*l, tool.Clone())
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return err
}
