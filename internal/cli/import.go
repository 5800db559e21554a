package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/portico-portal/portico/internal/endpoint"
	"github.com/portico-portal/portico/internal/manifest/export"
	"github.com/portico-portal/portico/internal/manifest/importer"
	"github.com/portico-portal/portico/internal/provider/registry"
)

func newImportCommand() *cobra.Command {
	var options importer.Options
	cmd := &cobra.Command{
		Use:     "import FILE...",
		GroupID: groupOffline,
		Short:   "Turn Kubernetes YAML, Terraform or chart values into specs",
		Long: `Print a spec for each Ingress, route, and LoadBalancer or NodePort Service in the files. Whatever the specs
do not carry is listed on standard error, or under findings with -o json. Nothing is sent to a server.

It exits with 1 when a setting is invalid or there is nothing to import, and 2 when a file cannot be read.`,
		Example: `  portal import --team shop --cluster prod --class alb ingress.yaml > storefront.yaml
  kubectl get ingress storefront -o yaml | portal import --team shop --cluster prod --exposure public --to-gateway -`,
	}
	flags := cmd.Flags()
	named := flags.StringArrayP("filename", "f", nil, "a file, folder or -, as for apply")
	flags.StringVar(&options.Team, "team", "", "the owning team")
	flags.StringVar(&options.Cluster, "cluster", "", "the cluster that runs the workload")
	flags.StringVar(&options.Class, "class", "", "the class (default: an Ingress's own)")
	flags.StringVarP(&options.Namespace, "namespace", "n", "", "the namespace of objects that have none")
	flags.BoolVar(&options.RetargetGateway, "to-gateway", false, "make the specs of Ingresses fit a gateway class")
	exposure := addChoiceFlag(cmd, "exposure", "", "", "the exposure of objects that do not tell theirs", string(endpoint.Public), string(endpoint.Internal))
	providerFlag := addChoiceFlag(cmd, "provider", "", "", "the controller of objects that select none", registry.Names()...)
	chartName := addChartFlag(cmd)
	out := addOutputFlag(cmd)
	cmd.Args = func(cmd *cobra.Command, paths []string) error {
		return cobra.MinimumNArgs(1)(cmd, append(paths, *named...))
	}
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		options.Exposure, options.Provider, options.Chart = endpoint.Exposure(exposure.value), providerFlag.value, *chartName
		files, err := readFiles(cmd.InOrStdin(), append(paths, *named...))
		if err != nil {
			return exitWith(exitUsage, err)
		}
		result, err := importer.Files(files, options)
		if err != nil {
			return exitWith(exitUsage, err)
		}
		if err := printImport(cmd, out, result); err != nil {
			return err
		}
		if result.Findings.HasErrors() {
			return exitWith(exitFailed, nil)
		}
		return nil
	}
	return cmd
}

// printImport keeps standard output fit for portal apply, unless JSON was asked for.
func printImport(cmd *cobra.Command, out output, result importer.Result) error {
	if out.value == formatJSON {
		return out.print(cmd.OutOrStdout(), result, nil)
	}
	docs := make([]string, len(result.Specs))
	for i, spec := range result.Specs {
		docs[i] = export.SpecYAML(spec)
	}
	if _, err := io.WriteString(cmd.OutOrStdout(), strings.Join(docs, "---\n")); err != nil {
		return err
	}
	_, err := io.WriteString(cmd.ErrOrStderr(), fileFindings(paletteFor(cmd.ErrOrStderr()), result.Findings))
	return err
}
