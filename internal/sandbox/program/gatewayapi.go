package program

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
)

// gatewayModule is the version in go.mod, which a test checks.
const gatewayModule = "sigs.k8s.io/gateway-api@v1.6.3"

// GatewayCRDs returns the folder of the Gateway API's standard CRDs. They ship in its Go module, which does
// not embed them, so they come from the module cache that built this binary, or through the go command.
func (r *Resolver) GatewayCRDs(ctx context.Context) (string, error) {
	const within = "config/crd/standard"
	if dir := os.Getenv("PORTAL_GATEWAY_CRDS"); dir != "" {
		return dir, nil
	}
	for _, cache := range []string{os.Getenv("GOMODCACHE"), filepath.Join(build.Default.GOPATH, "pkg", "mod")} {
		dir := filepath.Join(cache, gatewayModule, within)
		if _, err := os.Stat(dir); err == nil {
			return dir, nil
		}
	}
	fmt.Fprintf(r.progress, "Fetching the Gateway API's CRDs from %s\n", gatewayModule)
	download := exec.CommandContext(ctx, "go", "mod", "download", "-json", gatewayModule)
	download.Dir = os.TempDir()
	out, err := download.Output()
	var module struct{ Dir, Error string }
	if json.Unmarshal(out, &module) == nil && module.Error != "" {
		err = errors.New(module.Error)
	}
	if err != nil {
		return "", fmt.Errorf("could not get the Gateway API's CRDs: %w\nTo go on, put go on PATH, or set PORTAL_GATEWAY_CRDS to the folder %s of %s",
			err, within, gatewayModule)
	}
	return filepath.Join(module.Dir, within), nil
}
