// Command gendocs rewrites the table of codes at the end of lint's page.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/portico-portal/portico/internal/manifest/lint"
)

const marker = "<!-- Generated from internal/manifest/lint/codes.go by go generate. -->\n"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gendocs PAGE")
	}
	page, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), marker)
	var out strings.Builder
	out.WriteString(prose + marker + "\n| Code | Meaning |\n|---|---|\n")
	for _, code := range lint.Codes() {
		fmt.Fprintf(&out, "| `%s` | %s |\n", code.Name, code.Meaning)
	}
	if err := os.WriteFile(os.Args[1], []byte(out.String()), 0o600); err != nil {
		log.Fatal(err)
	}
}
