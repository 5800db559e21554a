package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/portico-portal/portico/internal/manifest"
)

// Load reads and checks a portal.yaml. The error lists every fault, one to a line.
func Load(path string) (*Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	c, err := Parse(data, filepath.Dir(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// Parse checks the content of a portal.yaml. Relative paths in it start at dir.
func Parse(data []byte, dir string) (*Config, error) {
	// The reader of users' files names the line and the cause of what the decoder below would only stumble over.
	documents, err := manifest.Decode(manifest.File{Data: data})
	if err != nil {
		f := manifest.AsFinding(err)
		return nil, fmt.Errorf("line %d: %s %s", f.Line, f.Message, f.Fix)
	}
	if len(documents) > 1 {
		return nil, errors.New("the file holds several YAML documents, and only one is read: remove the --- between them")
	}
	c := defaults()
	if err := yaml.UnmarshalStrict(data, &c); err != nil {
		return nil, errors.New(decoderNoise.Replace(err.Error()))
	}
	c.URL = strings.TrimSuffix(c.URL, "/")
	for i, cl := range c.Clusters {
		if cl.Kubeconfig != "" && !filepath.IsAbs(cl.Kubeconfig) {
			c.Clusters[i].Kubeconfig = filepath.Join(dir, cl.Kubeconfig)
		}
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	return &c, nil
}

// The YAML library decodes through JSON, which means nothing to someone who wrote YAML.
var decoderNoise = strings.NewReplacer(
	"error converting YAML to JSON: yaml: ", "", "error unmarshaling JSON: while decoding JSON: ", "", "json: ", "", "Go struct field ", "")
