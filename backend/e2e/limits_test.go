//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"loadout/internal/model"
)

func TestALimitHoldsTheReferenceServerWhetherHostedOrRemote(t *testing.T) {
	t.Parallel()
	project, h := newHostingProject(t)
	project.server("hosted", h.reference("everything"))
	project.server("http", model.Definition{URL: startEverything(t, "streamableHttp")})
	project.server("sse", model.Definition{Transport: model.SSE, URL: startEverything(t, "sse")})
	project.offer(model.Refs{Required: project.refs})
	var flags []string
	for _, ref := range project.refs {
		flags = append(flags, "--limit", ref+".message=shop")
	}
	limited, sibling := openEditor(t, project.desk(), project.bridge(flags...)), openEditor(t, project.desk(), project.bridge())

	for _, ref := range project.refs { // Nothing has been listed yet.
		assert.Equal(t, "Echo: shop", toolText(t, limited.session, ref+"_echo", jsonObject{"message": "shop"}))
		assert.Contains(t, toolText(t, limited.session, ref+"_echo", jsonObject{"message": "other"}), `must be "shop"`)
		assert.Contains(t, toolText(t, limited.session, ref+"_get-env", jsonObject{"message": "shop"}), "takes no argument")
		assert.Equal(t, "Echo: other", toolText(t, sibling.session, ref+"_echo", jsonObject{"message": "other"}))
	}
	assert.Equal(t, []string{"hosted_echo", "http_echo", "sse_echo"}, limited.tools())
}
