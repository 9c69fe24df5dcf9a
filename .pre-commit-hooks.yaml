- id: abnfc-check
  name: check ABNF
  description: Report the errors and warnings of each grammar file or specification.
  entry: abnfc check --each --allow-empty
  language: python
  # Text, XML and HTML files are mostly something else, so they go by their names.
  files: '\.(abnf|adoc|asciidoc|bs|markdown|md|mkd|rst)$|(^|/)(draft-|rfc\d)[^/]*\.(html|txt|xml)$'

- id: abnfc-fmt
  name: format ABNF
  description: Rewrite each grammar file in the canonical layout.
  entry: abnfc fmt
  language: python
  files: '\.abnf$'
