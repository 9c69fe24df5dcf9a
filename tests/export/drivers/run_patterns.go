// Reads [{pattern, texts}] as JSON, and prints whether each pattern finds each text.
package main

import (
	"encoding/json"
	"log"
	"os"
	"regexp"
)

func main() {
	var jobs []struct {
		Pattern string
		Texts   []string
	}
	if err := json.NewDecoder(os.Stdin).Decode(&jobs); err != nil {
		log.Fatal(err)
	}
	answers := make([][]bool, len(jobs))
	for number, job := range jobs {
		expression := regexp.MustCompile(job.Pattern)
		for _, text := range job.Texts {
			answers[number] = append(answers[number], expression.MatchString(text))
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(answers); err != nil {
		log.Fatal(err)
	}
}
