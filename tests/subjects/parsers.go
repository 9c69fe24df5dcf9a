// Parsers of Go's standard library, as subjects for --serve-command.
// The argument names the format. Each parser reads from a buffer.
package main

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"
)

var formats = map[string]func([]byte) error{
	"chunked":   chunked,
	"date-time": dateTime,
	"uri":       uri,
}

const head = "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n"

// The request must end exactly where this body does.
func chunked(body []byte) error {
	reader := bufio.NewReader(bytes.NewReader(append([]byte(head), body...)))
	parsed, err := http.ReadRequest(reader)
	if err != nil {
		return err
	}
	if _, err := io.ReadAll(parsed.Body); err != nil {
		return err
	}
	if _, err := reader.ReadByte(); err == nil {
		return errors.New("more follows the request")
	}
	return nil
}

func dateTime(data []byte) error {
	_, err := time.Parse(time.RFC3339, string(data))
	return err
}

func uri(data []byte) error {
	parsed, err := url.Parse(string(data))
	if err == nil && !parsed.IsAbs() {
		return errors.New("no scheme")
	}
	return err
}

func main() {
	parse := formats[os.Args[1]]
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		data, _ := hex.DecodeString(lines.Text())
		if err := parse(data); err != nil {
			fmt.Printf("REJECT %q\n", err)
		} else {
			fmt.Println("ACCEPT")
		}
	}
}
