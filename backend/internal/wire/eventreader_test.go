package wire_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "loadout/internal/rapidseed"

	"loadout/internal/wire"
)

// rewrite reads a stream and writes its events afresh, as the gateway does.
func rewrite(source io.Reader) (string, error) {
	var out []byte
	events := wire.NewEventReader(source)
	for {
		if err := events.Next(); errors.Is(err, io.EOF) {
			return string(out), nil
		} else if err != nil {
			return string(out), err
		}
		data, err := io.ReadAll(events)
		if err != nil {
			return string(out), err
		}
		out = events.Event().Append(out, data)
	}
}

var rewrittenStreams = map[string]string{
	"event: message\nid: 1\nretry: 50\ndata: {}\n\n":  "event: message\nid: 1\nretry: 50\ndata: {}\n\n",
	"\uFEFFdata:{}\r\n\r\ndata: []\r\r":               "data: {}\n\ndata: []\n\n",
	"data: {\ndata:\ndata:  }\nid:7\n\n":              "id: 7\ndata: {   }\n\n",
	"id: 1\ndata:\n\n":                                "id: 1\ndata: \n\n",
	": keep-alive\ndata: 1\n\n":                       ":\n\ndata: 1\n\n",
	"Data: 1\n data: 2\ndatas: 3\ndata: 4\n\n":        "data: 4\n\n",
	"id: 1\rdata: hidden\n\n":                         "id: 1\ndata: hidden\n\n",
	":" + strings.Repeat("x", 9000) + "\ndata: 1\n\n": ":\n\ndata: 1\n\n",
	"id: \x00\ndata: 1\n\n":                           "data: 1\n\n",
	"data: 1\n":                                       "data: 1\n\n",
	"":                                                "",
}

func TestEventsAreWrittenInOneForm(t *testing.T) {
	for stream, want := range rewrittenStreams {
		for _, source := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
			got, err := rewrite(source)
			require.NoError(t, err, stream)
			assert.Equal(t, want, got, stream)
		}
	}
}

func TestEventReaderReportsBrokenStreams(t *testing.T) {
	got, err := rewrite(strings.NewReader("data: 1\n\ndata: {\"half"))
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Equal(t, "data: 1\n\n", got)

	_, err = rewrite(strings.NewReader("id: " + strings.Repeat("1", 9000) + "\n\n"))
	assert.ErrorIs(t, err, wire.ErrLongField)
}

func TestEventReaderNeedsNoByteBeyondAnEvent(t *testing.T) {
	for _, stream := range []string{"data: 1\n\n", "data: 1\r\r", "data:\n\n", ":\n"} {
		got, err := rewrite(io.MultiReader(strings.NewReader(stream), iotest.ErrReader(iotest.ErrTimeout)))
		assert.ErrorIs(t, err, iotest.ErrTimeout)
		assert.NotEmpty(t, got, stream)
	}
}

func TestEventReaderIsExhaustedOnlyAfterTheLastEventOfAStreamThatHasEnded(t *testing.T) {
	exhausted := func(source io.Reader) (after []bool) {
		for events := wire.NewEventReader(source); events.Next() == nil; after = append(after, events.Exhausted()) {
			_, err := io.ReadAll(events)
			require.NoError(t, err)
		}
		return after
	}
	const stream = "data: 1\n\ndata: 2\n\n"
	assert.Equal(t, []bool{false, true}, exhausted(iotest.DataErrReader(strings.NewReader(stream))))
	assert.Equal(t, []bool{false, false}, exhausted(strings.NewReader(stream)), "its end has not been seen")
}

func TestEventsSurviveAnyLineEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.StringMatching(`[!-~]{0,8}`)
		var stream []byte
		for range rapid.IntRange(0, 5).Draw(t, "events") {
			event := wire.Event{Name: word.Draw(t, "name"), ID: word.Draw(t, "id"), HasData: true}
			data := bytes.Repeat([]byte(rapid.StringMatching(`[^\r\n]*`).Draw(t, "data")), rapid.IntRange(1, 500).Draw(t, "times"))
			stream = event.Append(stream, data)
		}
		lineEnd := rapid.SampledFrom([]string{"\n", "\r", "\r\n"}).Draw(t, "line end")
		got, err := rewrite(iotest.HalfReader(strings.NewReader(strings.ReplaceAll(string(stream), "\n", lineEnd))))
		require.NoError(t, err)
		assert.Equal(t, string(stream), got)
	})
}
