package config

import (
	"fmt"
	"log/slog"
	"os"
	"regexp"
)

// Secret is a setting that must not be logged. In the file, ${NAME} stands for an environment variable.
type Secret string

func (Secret) String() string { return "[hidden]" }

// LogValue hides the secret from slog.
func (s Secret) LogValue() slog.Value { return slog.StringValue(s.String()) }

// Reveal returns the secret itself.
func (s Secret) Reveal() string { return string(s) }

var variable = regexp.MustCompile(`\$\{[A-Za-z_]\w*\}`)

func (s *Secret) expand() (err error) {
	*s = Secret(variable.ReplaceAllStringFunc(s.Reveal(), func(ref string) string {
		name := ref[2 : len(ref)-1]
		value, ok := os.LookupEnv(name)
		if !ok {
			err = fmt.Errorf("the environment variable %s is not set", name)
		}
		return value
	}))
	return err
}
