// Package spelling finds the known word behind a misspelt one.
package spelling

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

var separators = strings.NewReplacer("-", "", "_", "")

// Suggest returns the known word that a misspelt one most likely means, or "". Letter case, hyphens and
// underscores do not count as differences.
func Suggest(word string, known []string) string {
	word = strings.ToLower(separators.Replace(word))
	best, limit := "", min(3, (len(word)+4)/4)
	for _, candidate := range known {
		folded := strings.ToLower(separators.Replace(candidate))
		if gap := len(folded) - len(word); gap > limit || -gap > limit {
			continue
		}
		distance := Distance(word, folded)
		if distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(word))), slices.Sorted(slices.Values([]byte(folded)))) {
			distance = 1 // Two letters that changed places are one slip.
		}
		if distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best
}

// Distance counts the characters in which two words differ.
func Distance(a, b string) int { return levenshtein.Distance(a, b, nil) }
