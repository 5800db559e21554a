// Gendocs writes the command reference and the spec's JSON Schema into the folder that its argument names.
package main

import (
	_ "embed"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/portico-portal/portico/internal/cli"
	"github.com/portico-portal/portico/internal/schema"
)

//go:embed intro.md
var intro string

func main() {
	spec, err := schema.Spec()
	if err == nil {
		err = errors.Join(
			os.WriteFile(filepath.Join(os.Args[1], "spec.schema.json"), spec, 0o644),
			os.WriteFile(filepath.Join(os.Args[1], "cli.md"), []byte(reference(cli.NewRoot())), 0o644),
		)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func reference(root *cobra.Command) string {
	var b strings.Builder
	b.WriteString("<!-- Generated from internal/cli by go generate. Edit the commands' help, or gendocs/intro.md. -->\n\n" + intro)
	for _, group := range root.Groups() {
		fmt.Fprintf(&b, "\n## %s\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				writeCommand(&b, cmd)
			}
		}
	}
	return b.String()
}

func writeCommand(b *strings.Builder, cmd *cobra.Command) {
	if cmd.Hidden {
		return
	}
	if cmd.HasSubCommands() {
		for _, child := range cmd.Commands() {
			writeCommand(b, child)
		}
		return
	}
	fmt.Fprintf(b, "\n### `%s`\n\n", strings.TrimSuffix(cmd.UseLine(), " [flags]"))
	if cmd.Long == "" {
		b.WriteString(cmd.Short + ".\n")
	} else {
		b.WriteString(cmd.Long + "\n")
	}
	if cmd.Example != "" {
		fmt.Fprintf(b, "\n```sh%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
	}
	if cmd.HasAvailableFlags() {
		b.WriteString("\n| Flag | Meaning |\n|---|---|\n")
		cmd.Flags().VisitAll(func(f *pflag.Flag) { writeFlag(b, f) })
	}
}

func writeFlag(b *strings.Builder, f *pflag.Flag) {
	if f.Hidden {
		return
	}
	value, usage := pflag.UnquoteUsage(f)
	name := strings.TrimSpace("--" + f.Name + " " + value)
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	switch f.DefValue {
	case "", "0", "false", "[]":
	default:
		usage += " (default `" + f.DefValue + "`)"
	}
	escape := strings.NewReplacer("|", `\|`).Replace
	fmt.Fprintf(b, "| `%s` | %s |\n", escape(name), escape(usage))
}
