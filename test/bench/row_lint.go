package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// application is two objects that refer to each other, so that the checks across objects have work to do.
const application = `---
apiVersion: v1
kind: Service
metadata: {name: app-%[1]d, namespace: shop}
spec:
  selector: {app: app-%[1]d}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: app-%[1]d
  namespace: shop
  annotations:
    alb.ingress.kubernetes.io/scheme: internet-facing
    alb.ingress.kubernetes.io/target-type: ip
spec:
  ingressClassName: alb
  rules:
    - host: app-%[1]d.example.com
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: app-%[1]d, port: {number: 80}}}}
`

func (b *bench) lint(ctx context.Context) ([]result, error) {
	few := b.scaled(500)
	small, _, err := b.timeLint(ctx, few)
	if err != nil {
		return nil, err
	}
	large, used, err := b.timeLint(ctx, 10*few)
	if err != nil {
		return nil, err
	}
	return []result{{
		measure: fmt.Sprintf("Lint of %d objects", 20*few), portico: large.String(), compared: fmt.Sprintf("%d objects: %s", 2*few, small),
		target: "at most 12 times", met: within(large.median(), 12, small.median()), used: used,
	}}, nil
}

// timeLint runs the whole process on one file, and also returns what its last run used.
func (b *bench) timeLint(ctx context.Context, applications int) (took samples, used usage, err error) {
	var manifests []byte
	for i := range applications {
		manifests = fmt.Appendf(manifests, application, i)
	}
	path := filepath.Join(b.dir, b.newName("lint")+".yaml")
	if err := os.WriteFile(path, manifests, 0o600); err != nil {
		return nil, used, err
	}
	took, err = repeat(5, func() (time.Duration, error) {
		command, began := exec.CommandContext(ctx, b.binary, "lint", "-o", "json", path), time.Now()
		if output, err := command.CombinedOutput(); err != nil {
			return 0, fmt.Errorf("%w: %.1000s", err, output)
		}
		used = usage{cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime(), during: time.Since(began)}
		return used.during, nil
	})
	return took, used, err
}
