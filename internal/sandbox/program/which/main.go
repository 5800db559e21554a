// Which prints the paths of the named programs, and first installs those that are missing. The Makefile uses it.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/portico-portal/portico/internal/sandbox/program"
)

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, names []string) error {
	resolver, err := program.NewResolver(os.Stderr)
	if err != nil {
		return err
	}
	for _, name := range names {
		path, err := resolver.Path(ctx, name)
		if err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}
