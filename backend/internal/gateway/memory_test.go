package gateway_test

import (
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func memoryInUse() int64 {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapInuse + stats.StackInuse)
}

// It measures the whole process, so it does not run in parallel.
func TestAHugeReplyStreamsInConstantMemory(t *testing.T) {
	const size = 100 << 20
	pinned := model.ServerSpec{Tools: []model.ToolRule{{Name: "a", Digest: model.DigestOf("a")}}}
	for name, test := range map[string]struct {
		contentType, start, end string
		spec                    model.ServerSpec
	}{
		"JSON":   {"application/json", "", "", allow("a")},
		"event":  {"text/event-stream", "data: ", "\n\n", allow("a")},
		"pinned": {"application/json", "", "", pinned},
	} {
		t.Run(name, func(t *testing.T) {
			start, end := test.start+`{"result":{"text":"`, `","isError":true},"id":1}`+test.end
			filler := []byte(strings.Repeat("x", 32<<10))
			task := through(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				answer(http.StatusOK, test.contentType, start)(w, r)
				for range size / len(filler) {
					_, _ = w.Write(filler)
				}
				_, _ = io.WriteString(w, end)
			}), test.spec)
			before := memoryInUse()

			reply := post(t, task, call("a"))
			_, err := reply.body.Discard(len(start))
			require.NoError(t, err)
			for range 4 {
				_, err := io.CopyN(io.Discard, reply.body, size/4)
				require.NoError(t, err)
				assert.Less(t, memoryInUse()-before, int64(size/10))
			}
			assert.Equal(t, end, reply.text())
			task.AssertCalls("a error")
		})
	}
}
