package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/portico-portal/portico/internal/client"
	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/provider"
	"github.com/portico-portal/portico/internal/provider/registry"
)

func newApplyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "apply -f FILE",
		GroupID: groupEndpoints,
		Short:   "Request the endpoints that spec files describe",
		Long: `Request the endpoints that spec files describe. An endpoint is known by its cluster, namespace and name.
A new one is created, a changed one is edited, and an unchanged spec opens no request.

` + waitHelp,
		Example: `  portal apply -f storefront.yaml --wait
  portal apply -f endpoints/ --wait --timeout 5m
  portal apply -f - < storefront.yaml`,
		Args: onlyFlags,
	}
	files := addSpecFlag(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("filename"))
	flags, acknowledge := addSubmitFlags(cmd), addAcknowledgeFlag(cmd)
	cmd.RunE = withClient(func(cmd *cobra.Command, c *client.Client, _ []string) error {
		specs, err := readSpecs(cmd, *files)
		if err != nil {
			return err
		}
		s := flags.start(cmd, c)
		for _, spec := range specs {
			apply(cmd.Context(), s, spec, *acknowledge)
		}
		return s.finish()
	})
	return cmd
}

func apply(ctx context.Context, s *submission, spec placedSpec, acknowledge bool) {
	e, err := existing(ctx, s.client, spec.Spec)
	if err != nil {
		s.failed(spec.String(), err)
		return
	}
	if e == nil {
		created, err := s.client.Create(ctx, spec.Spec)
		s.opened(spec.String(), created, err)
		return
	}
	if e.Phase == endpoint.Deleting {
		s.failed(spec.String(), errors.New("the endpoint is being deleted; apply again once it is gone"))
		return
	}
	if open := e.PendingRequest; open != nil && !open.Kind.Ends() {
		r, err := s.client.Request(ctx, open.ID)
		if err != nil {
			s.failed(spec.String(), err)
			return
		}
		if sameSpec(e.Provider, r.Spec, spec.Spec) {
			s.unchanged(*e, open)
			return
		}
	}
	if e.Revision > 0 && sameSpec(e.Provider, e.Spec, spec.Spec) {
		s.unchanged(*e, nil)
		return
	}
	changed, err := s.client.Change(ctx, *e, spec.Spec, acknowledge)
	s.changed(spec.String(), *e, changed, err)
}

// sameSpec compares a spec that the portal stored with one from a file, whose options may be spelt otherwise.
func sameSpec(providerName string, stored, written endpoint.Spec) bool {
	if p, ok := registry.Get(providerName); ok {
		written.Options = provider.NormalizeOptions(p, written.Options)
	}
	return stored.Same(written)
}
