package browser_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/portico-portal/portico/internal/sandbox/portaltest"
	"github.com/portico-portal/portico/internal/sandbox/sandboxtest"
)

const pastedService = `apiVersion: v1
kind: Service
metadata:
  name: pasted
  annotations:
    service.beta.kubernetes.io/aws-load-balancer-type: external
    service.beta.kubernetes.io/aws-load-balancer-scheme: internet-facing
    service.beta.kubernetes.io/aws-load-balancer-nlb-target-typ: ip
spec:
  type: LoadBalancer
  selector: {app: web}
  ports: [{port: 8000, targetPort: 8080}]
`

// paste sends pastedService from a page with a paste-in form.
func (b *tab) paste(path string) {
	b.t.Helper()
	b.open(path)
	eval[string](b, `document.querySelector("textarea").value = %s`, pastedService)
	b.follow("#paste button")
}

func TestLintNamesTheLineOfPastedAndUploadedFiles(t *testing.T) {
	t.Parallel()
	dev := signedIn(t, portaltest.Shared(t), portaltest.ShopDev)
	dev.paste("/lint")
	dev.shows("#findings", "pasted line 8")
	dev.holds("text", pastedService)

	file := filepath.Join(t.TempDir(), "broken.yaml")
	sandboxtest.Check(t, os.WriteFile(file, []byte("kind: Service\nkind: Ingress\n"), 0o600))
	dev.do(chromedp.SetUploadFiles(chromedp.CSS("#files"), []string{file}))
	dev.follow("#paste button")
	dev.shows("#findings", "broken.yaml line 2")
	dev.shows("#findings", "pasted line 8")
}

func TestAnImportOpensInTheRequestForm(t *testing.T) {
	t.Parallel()
	dev := signedIn(t, portaltest.Shared(t), portaltest.ShopDev)
	dev.paste("/import")
	dev.shows("#findings", "nlb-target-typ")
	dev.choose("cluster", "aws-sim")
	dev.follow("#paste button")
	dev.follow(`a[href^="/new?"]`)
	dev.holds("class", "nlb")
	dev.holds("selector", "app=web")
	dev.shows("#objects", "targetPort: 8080")
}
