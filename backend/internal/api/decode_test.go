package api

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

// fill gives every field that JSON can set a value, but those of no fixed type.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.String:
		v.SetString("a \"quoted\" é")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(-42)
	case reflect.Slice:
		if isRawJSON(v.Type()) {
			v.SetBytes([]byte(`{"a":[1]}`))
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), 3, 3))
		for i := range 3 {
			fill(v.Index(i))
		}
	case reflect.Map:
		key, entry := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key)
		fill(entry)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, entry)
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC)))
			return
		}
		for field, value := range v.Fields() {
			if field.Tag.Get("json") != "-" {
				fill(value)
			}
		}
	}
}

func TestEveryBodyDecodesAsTheLibraryWould(t *testing.T) {
	t.Parallel()
	for _, rt := range new(api).routes() {
		if rt.body == nil {
			continue
		}
		full := reflect.New(rt.body)
		fill(full.Elem())
		for _, sent := range []any{full.Interface(), reflect.New(rt.body).Interface()} {
			for _, nulls := range []bool{false, true} {
				data, err := json.Marshal(sent, json.FormatNilSliceAsNull(nulls), json.FormatNilMapAsNull(nulls))
				require.NoError(t, err)
				want, got := reflect.New(rt.body).Interface(), reflect.New(rt.body).Interface()
				require.NoError(t, json.Unmarshal(data, want))
				faults, err := decode(data, got)
				require.NoError(t, err, rt.body)
				assert.Empty(t, faults, rt.body)
				assert.Equal(t, want, got)
			}
		}
	}
}

func FuzzDecodeAcceptsWhatTheLibraryDoes(f *testing.F) {
	for _, seed := range []string{
		`null`, `{}`, `[]`, `1`, `{} {}`, `{}]`, `{"files":{"a":"b","a":"c"}}`, `{"files":{"a":null},"edits":[null,{}]}`,
		`{"edits":[{"op":"x","enabled":false,"refs":{"required":[]},"template":{"startupTimeoutSeconds":1e3}}]}`,
		`{"edits":[{"template":{"startupTimeoutSeconds":99999999999999999999}}]}`, `{"edits":[1,],"files":[}`,
		`{"\u0066iles":{"\ud800":""}}`, `{"Files":{}}`, `{"edits":[{"enabled":tru}]}`, `{"edits":`, `{"edits":[`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var want, got model.DraftRequest
		refusal := json.Unmarshal(data, &want, json.RejectUnknownMembers(true))
		faults, err := decode(data, &got)
		require.Equal(t, refusal == nil, err == nil && len(faults) == 0, "%v; %v %v", refusal, faults, err)
		if refusal == nil {
			assert.Equal(t, want, got)
		}
	})
}

func TestDecodeNamesEachFieldThatDoesNotFit(t *testing.T) {
	t.Parallel()
	var server model.Server
	faults, err := decode([]byte(`{"name": 1, "args": ["a", {"b": []}, "c"], "enabled": "yes", "trust": {"at": "noon"},
		"startupTimeoutSeconds": 1.5, "headers": [{"vaule": {"x": 1}, "name": "A"}], "tools": {}, "url": "u"}`), &server)
	require.NoError(t, err)
	assert.Equal(t, model.Faults{
		{Field: "name", Message: "must be a string"},
		{Field: "args[1]", Message: "must be a string"},
		{Field: "enabled", Message: "must be true or false"},
		{Field: "trust.at", Message: "must be an RFC 3339 time"},
		{Field: "startupTimeoutSeconds", Message: "must be a whole number"},
		{Field: "headers[0].vaule", Message: "is not a field here; check its spelling and letter case"},
		{Field: "tools", Message: "must be a list"},
	}, faults)
	assert.Equal(t, model.ServerSpec{
		Definition: model.Definition{Args: []string{"a", "", "c"}, Headers: []model.Row{{Name: "A"}}, URL: "u"},
	}, server.ServerSpec)
}

// It is not parallel, because it counts what the whole process allocates.
func TestAHugeBadBodyIsRefusedCheaply(t *testing.T) {
	var unknown strings.Builder
	for i := 0; unknown.Len() < model.MaxBodyBytes; i++ {
		fmt.Fprintf(&unknown, `"f%d":1,`, i)
	}
	listOf := func(item string) string {
		return "[" + strings.Repeat(item+",", model.MaxPackageBytes/(len(item)+1)-10) + item + "]"
	}
	for name, test := range map[string]struct {
		body     string
		faults   int
		mostUsed uint64
	}{
		"unknown fields":    {"{" + unknown.String() + `"files":{}}`, model.MaxFaults, 1 << 20},
		"mistyped entries":  {`{"edits":` + listOf("1") + "}", model.MaxFaults, 2 << 20},
		"one unknown field": {`{"edit":` + listOf(`{"a":1}`) + "}", 1, 1 << 20},
		"empty entries":     {`{"edits":` + listOf("{}") + "}", 1, 32 << 20},
	} {
		data := []byte(test.body)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		faults, err := decode(data, new(model.DraftRequest))
		runtime.ReadMemStats(&after)
		if refusal, ok := errors.AsType[*model.Error](err); ok {
			faults = refusal.Fields
		}
		assert.Len(t, faults, test.faults, name)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, test.mostUsed, name)
	}
}

func BenchmarkDecode(b *testing.B) {
	var tools bytes.Buffer
	for i := range model.MaxTools {
		fmt.Fprintf(&tools, `{"name":"tool_%d","digest":"sha256:%064d"},`, i, i)
	}
	for name, test := range map[string]struct {
		data string
		body reflect.Type
	}{
		"launch":     {`{"agent":"claude","label":"job-1842","required":["github"]}`, typeOf[model.LaunchRequest]()},
		"5000-tools": {`{"name":"a","tools":[` + tools.String() + `{}]}`, typeOf[model.Server]()},
	} {
		data := []byte(test.data)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if faults, err := decode(data, reflect.New(test.body).Interface()); err != nil || faults != nil {
					b.Fatal(faults, err)
				}
			}
		})
		b.Run(name+"-floor", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := json.Unmarshal(data, reflect.New(test.body).Interface(), json.RejectUnknownMembers(true)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
