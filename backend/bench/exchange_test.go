package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// serial stands, in a request and in what its reply must hold, for a number that is new each time it is sent.
// The number has as many digits as this has letters, so the request's Content-Length stays true.
const serial = "SERIALNUMBER"

var lastSerial atomic.Int64

func nextSerial() string { return fmt.Sprintf("%0*d", len(serial), lastSerial.Add(1)) }

// exchange is an encoded request, and what its reply must be.
type exchange struct {
	host      string
	request   []byte
	hasSerial bool
	status    int
	wants     []want
}

// want is a text that a reply must hold so many times. Looking for text costs the shared cores far less than decoding would.
type want struct {
	text  []byte
	times int
}

const atLeastOnce = -1

// newExchange encodes a request such as "GET http://…", which must answer 200. headers are names and values in turn.
func newExchange(b *testing.B, route, token, body string, headers ...string) exchange {
	b.Helper()
	method, url, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	require.NoError(b, err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	var encoded bytes.Buffer
	require.NoError(b, request.Write(&encoded))
	hasSerial := bytes.Contains(encoded.Bytes(), []byte(serial))
	return exchange{host: request.Host, request: encoded.Bytes(), hasSerial: hasSerial, status: http.StatusOK}
}

func (e exchange) answers(status int) exchange {
	e.status = status
	return e
}

func (e exchange) holds(text string) exchange { return e.holdsTimes(atLeastOnce, text) }
func (e exchange) lacks(text string) exchange { return e.holdsTimes(0, text) }

func (e exchange) holdsTimes(times int, text string) exchange {
	e.wants = append(slices.Clip(e.wants), want{[]byte(text), times})
	return e
}

// fill returns the exchange with a value in the place of a placeholder. In a body, the two must be equally long.
func (e exchange) fill(placeholder, value string) exchange {
	from, to := []byte(placeholder), []byte(value)
	e.request, e.wants = bytes.ReplaceAll(e.request, from, to), slices.Clone(e.wants)
	for i, want := range e.wants {
		e.wants[i].text = bytes.ReplaceAll(want.text, from, to)
	}
	return e
}

func (e exchange) check(status int, body []byte) error {
	if status != e.status {
		return fmt.Errorf("want status %d, got %d", e.status, status)
	}
	for _, want := range e.wants {
		if want.times == atLeastOnce {
			if !bytes.Contains(body, want.text) {
				return fmt.Errorf("want %s", want.text)
			}
		} else if times := bytes.Count(body, want.text); times != want.times {
			return fmt.Errorf("want %s %d times, got it %d times", want.text, want.times, times)
		}
	}
	return nil
}

// connection sends exchanges one at a time. It skips http.Client, which would cost more than some of what is measured.
type connection struct {
	net.Conn
	reader *bufio.Reader
	// number tells apart the connections of one load.
	number int
	// header and body are those of the latest reply.
	header http.Header
	body   bytes.Buffer
}

func dial(host string) (*connection, error) {
	conn, err := net.Dial("tcp", host)
	return &connection{Conn: conn, reader: bufio.NewReaderSize(conn, 32<<10)}, err
}

// do sends a request and checks its reply.
func (c *connection) do(e exchange) error {
	if e.hasSerial {
		e = e.fill(serial, nextSerial())
	}
	if _, err := c.Write(e.request); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.header = response.Header
	c.body.Reset()
	if _, err := c.body.ReadFrom(response.Body); err != nil {
		return err
	}
	if err := e.check(response.StatusCode, c.body.Bytes()); err != nil {
		requestLine, _, _ := bytes.Cut(e.request, []byte("\r"))
		return fmt.Errorf("%s: %w: %.1000s", requestLine, err, c.body.Bytes())
	}
	return nil
}
