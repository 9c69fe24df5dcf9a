// Command goabnf puts go-abnf behind the line protocol described in ../peers.py.
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log"
	"math/rand"
	"os"
	"time"
	"unicode/utf8"

	abnf "github.com/pandatix/go-abnf"
)

// A request without Input asks for a generated string.
type request struct {
	Rule  string
	Input *string
	Seed  int64
}

type reply struct {
	Accepted *bool   `json:"accepted,omitempty"`
	Output   *string `json:"output,omitempty"`
	Error    string  `json:"error,omitempty"`
	Seconds  float64 `json:"seconds"`
}

type server struct {
	grammar    *abnf.Grammar
	generators map[string]*abnf.ASTGenerator
	random     *rand.Rand
}

func (s *server) match(rule string, input []byte) reply {
	start := time.Now()
	accepted, err := s.grammar.IsValid(rule, input)
	seconds := time.Since(start).Seconds()
	if err != nil {
		return reply{Error: err.Error(), Seconds: seconds}
	}
	return reply{Accepted: &accepted, Seconds: seconds}
}

// generateClassic uses Grammar.Generate in place of an ASTGenerator.
func (s *server) generateClassic(rule string, seed int64) reply {
	start := time.Now()
	output, err := s.grammar.Generate(seed, rule)
	seconds := time.Since(start).Seconds()
	if err != nil {
		return reply{Error: err.Error(), Seconds: seconds}
	}
	return generated(string(output), seconds)
}

func (s *server) generate(rule string, seed int64) reply {
	if s.generators[rule] == nil {
		generator, err := abnf.NewASTGenerator(s.grammar, rule,
			abnf.WithMaxDepth(*depth), abnf.WithMaxRepeat(*repeat), abnf.WithMaxLen(*length))
		if err != nil {
			return reply{Error: err.Error()}
		}
		s.generators[rule] = generator
	}
	s.random.Seed(seed)
	start := time.Now()
	output := string(s.generators[rule].GenerateRand(s.random))
	return generated(output, time.Since(start).Seconds())
}

func generated(output string, seconds float64) reply {
	if !utf8.ValidString(output) { // JSON would silently change it
		return reply{Error: "the output is not UTF-8", Seconds: seconds}
	}
	return reply{Output: &output, Seconds: seconds}
}

var (
	limit   = flag.Duration("limit", 2*time.Second, "time allowed for one request")
	classic = flag.Bool("classic", false, "generate with Grammar.Generate and its defaults")
	depth   = flag.Int("depth", 32, "generator: nesting after which it finishes")
	repeat  = flag.Int("repeat", 16, "generator: most repeats of an open repetition")
	length  = flag.Int("length", 4096, "generator: length after which it finishes")
)

func main() {
	flag.Parse()
	source, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)

	start := time.Now()
	// RFC 8259 has a rule named char.
	grammar, err := abnf.ParseABNF(source, abnf.WithRedefineCoreRules(true))
	if err != nil {
		out.Encode(reply{Error: err.Error()})
		return
	}
	out.Encode(reply{Seconds: time.Since(start).Seconds()})

	s := server{grammar, map[string]*abnf.ASTGenerator{}, rand.New(rand.NewSource(0))}
	for {
		var r request
		if err := in.Decode(&r); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		// A goroutine cannot be stopped, so the process ends and the caller starts another.
		watchdog := time.AfterFunc(*limit, func() { os.Exit(124) })
		var answer reply
		if r.Input != nil {
			answer = s.match(r.Rule, []byte(*r.Input))
		} else if *classic {
			answer = s.generateClassic(r.Rule, r.Seed)
		} else {
			answer = s.generate(r.Rule, r.Seed)
		}
		watchdog.Stop()
		out.Encode(answer)
	}
}
