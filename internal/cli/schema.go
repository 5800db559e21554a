package cli

import (
	"github.com/spf13/cobra"

	"github.com/portico-portal/portico/internal/schema"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		GroupID: groupOffline,
		Short:   "Print the JSON Schema of a spec, for editors",
		Long:    "Print the JSON Schema of a spec, with every provider's options. A portal serves it at /api/v1/spec.schema.json.",
		Example: "  portal schema > spec.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			data, err := schema.Spec()
			if err == nil {
				_, err = cmd.OutOrStdout().Write(data)
			}
			return err
		},
	}
}
