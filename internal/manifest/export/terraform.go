package export

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/portico-portal/portico/internal/endpoint"
)

// typedResources holds the kinds for which the provider has a resource of their own. The rest are manifests.
var typedResources = map[string]string{"Service": "kubernetes_service_v1", "Ingress": "kubernetes_ingress_v1"}

// terraform writes resources only, with no provider or terraform block, so that the file fits into any module.
func terraform(objects []endpoint.Object) []byte {
	file := hclwrite.NewEmptyFile()
	for i, o := range objects {
		if i > 0 {
			file.Body().AppendNewline()
		}
		name := o.Metadata.Name
		if o.Kind != objects[0].Kind {
			name += "_" + snakeCase(o.Kind)
		}
		resource, typed := typedResources[o.Kind]
		if !typed {
			body := file.Body().AppendNewBlock("resource", []string{"kubernetes_manifest", resourceName(name)}).Body()
			body.SetAttributeRaw("manifest", expression(objectTree(o)))
			continue
		}
		body := file.Body().AppendNewBlock("resource", []string{resource, resourceName(name)}).Body()
		if o.Kind == "Service" {
			// The provider would wait ten minutes for an address that some clusters never give.
			body.SetAttributeValue("wait_for_load_balancer", cty.False)
		}
		writeBlocks(body, objectTree(o).without("apiVersion", "kind"))
	}
	return hclwrite.Format(file.Bytes())
}

// The provider's schema follows the API's, except that it names repeated blocks in the singular and keeps free-form
// keys in maps.
var (
	blockNames = map[string]string{"ports": "port", "rules": "rule", "paths": "path"}
	mapFields  = map[string]bool{"labels": true, "annotations": true, "selector": true}
)

// writeBlocks writes a mapping's arguments, and then its blocks.
func writeBlocks(body *hclwrite.Body, n node) {
	var blocks []field
	for _, f := range n.fields {
		switch v := f.value; {
		case v.kind == mapping && !mapFields[f.key]:
			blocks = append(blocks, f)
		case v.kind == list && len(v.items) > 0 && v.items[0].kind == mapping:
			for _, item := range v.items {
				blocks = append(blocks, field{f.key, item})
			}
		default:
			body.SetAttributeRaw(snakeCase(f.key), expression(v))
		}
	}
	for i, f := range blocks {
		if i > 0 || len(blocks) < len(n.fields) {
			body.AppendNewline()
		}
		name, ok := blockNames[f.key]
		if !ok {
			name = snakeCase(f.key)
		}
		writeBlocks(body.AppendNewBlock(name, nil).Body(), f.value)
	}
}

func expression(n node) hclwrite.Tokens {
	switch n.kind {
	case mapping:
		attrs := make([]hclwrite.ObjectAttrTokens, len(n.fields))
		for i, f := range n.fields {
			attrs[i] = hclwrite.ObjectAttrTokens{Name: hclText(f.key), Value: expression(f.value)}
			if identifier.MatchString(f.key) && !hclKeywords[f.key] {
				attrs[i].Name = hclwrite.TokensForIdentifier(f.key)
			}
		}
		return hclwrite.TokensForObject(attrs)
	case list:
		items := make([]hclwrite.Tokens, len(n.items))
		for i, item := range n.items {
			items[i] = expression(item)
		}
		return hclwrite.TokensForTuple(items)
	case text:
		return hclText(n.scalar)
	default:
		return hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: []byte(n.scalar)}}
	}
}

// hclText writes a string in which ${ and %{ stay text. hclwrite doubles the last sign of a run such as $${, which
// the parser does not read back, so the signs before it are written as escapes.
func hclText(s string) hclwrite.Tokens {
	tokens := hclwrite.TokensForValue(cty.StringVal(s))
	for _, t := range tokens {
		t.Bytes = signRun.ReplaceAllFunc(t.Bytes, func(run []byte) []byte {
			const own = len("$${")
			return append([]byte(signEscapes.Replace(string(run[:len(run)-own]))), run[len(run)-own:]...)
		})
	}
	return tokens
}

var (
	signRun     = regexp.MustCompile(`[$%]+(\$\$|%%)\{`)
	signEscapes = strings.NewReplacer("$", `\u0024`, "%", `\u0025`)
	hclKeywords = map[string]bool{"for": true, "null": true, "true": true, "false": true}
	identifier  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
	wordStart   = regexp.MustCompile(`([a-z0-9])([A-Z])`)
)

func snakeCase(s string) string { return strings.ToLower(wordStart.ReplaceAllString(s, "${1}_$2")) }

func resourceName(name string) string {
	if name = strings.NewReplacer("-", "_", ".", "_").Replace(name); !identifier.MatchString(name) {
		return "endpoint_" + name
	}
	return name
}
