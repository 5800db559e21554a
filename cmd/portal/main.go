// Portal is Portico's one binary: the server, its sandbox and its command-line client.
package main

import (
	"os"

	"github.com/portico-portal/portico/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
