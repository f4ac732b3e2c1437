package wire

import (
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"golang.org/x/net/http/httpguts"
)

// ParamPrefix starts the name of a header that repeats an argument of a call.
const ParamPrefix = "Mcp-Param-"

// ParamHeaders returns the headers in which the stateless revision repeats the arguments that a tool's schema marks.
func ParamHeaders(inputSchema, arguments []byte) http.Header {
	var schema paramSchema
	_ = json.Unmarshal(inputSchema, &schema, schemaOptions) // What cannot be read marks nothing.
	headers := http.Header{}
	schema.addHeaders(headers, arguments)
	return headers
}

// schemaOptions read past a schema that is not an object, such as true.
var schemaOptions = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsonv1.ReportErrorsWithLegacySemantics(true),
)

type paramSchema struct {
	Header     string                 `json:"x-mcp-header"`
	Properties map[string]paramSchema `json:"properties"`
}

func (s paramSchema) addHeaders(headers http.Header, argument jsontext.Value) {
	var repeated string
	switch argument.Kind() {
	case '{':
		var members map[string]jsontext.Value
		if len(s.Properties) > 0 && json.Unmarshal(argument, &members, schemaOptions) == nil {
			for name, property := range s.Properties {
				property.addHeaders(headers, members[name])
			}
		}
		return
	case '"':
		repeated = encodeHeader(text(argument))
	case 't', 'f':
		repeated = string(argument)
	case '0':
		number, _ := strconv.ParseFloat(string(argument), 64) // It is JSON.
		repeated = strconv.FormatFloat(number, 'f', -1, 64)
	default:
		return
	}
	if httpguts.ValidHeaderFieldName(s.Header) {
		headers.Set(ParamPrefix+s.Header, repeated)
	}
}

// encodeHeader wraps a value that a header cannot carry. It is the reverse of DecodeHeader.
func encodeHeader(value string) string {
	isUnsafe := func(r rune) bool { return r < ' ' || r > '~' }
	looksWrapped := strings.HasPrefix(value, "=?base64?")
	if value == strings.TrimSpace(value) && !strings.ContainsFunc(value, isUnsafe) && !looksWrapped {
		return value
	}
	return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(value)) + "?="
}
