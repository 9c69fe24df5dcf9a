// Times three ways to check the URIs on stdin, whose first line is the exported pattern.
// It prints the best pass of each in seconds: the exported validator, regexp, net/url.
package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"regexp"
	"time"
)

func best[Text any](texts []Text, accepts func(Text) bool) float64 {
	least := time.Hour
	for round := 0; round < 25; round++ {
		start := time.Now()
		for _, text := range texts {
			if !accepts(text) {
				log.Fatalf("rejected: %v", text)
			}
		}
		least = min(least, time.Since(start))
	}
	return least.Seconds()
}

func main() {
	input, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	lines := bytes.Fields(input)
	pattern, uris := regexp.MustCompile(string(lines[0])), lines[1:]
	var asStrings []string
	for _, uri := range uris {
		asStrings = append(asStrings, string(uri))
	}
	parses := func(uri string) bool {
		_, err := url.Parse(uri)
		return err == nil
	}
	fmt.Println(best(uris, MatchURI), best(uris, pattern.Match), best(asStrings, parses))
}
