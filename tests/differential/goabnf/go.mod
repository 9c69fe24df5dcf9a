module goabnf

go 1.26.0

require github.com/pandatix/go-abnf v0.5.5
