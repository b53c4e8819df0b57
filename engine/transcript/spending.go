package transcript

import (
	"slices"

	"indus/engine/contract"
)

// Spending sums entries by model, in order of first use.
func Spending(entries []contract.Entry) []contract.Spend { return spentWith(nil, entries) }

// spentWith returns new sums, and leaves the earlier ones as they are.
func spentWith(earlier []contract.Spend, entries []contract.Entry) []contract.Spend {
	spends := append([]contract.Spend{}, earlier...)
	for _, entry := range entries {
		if entry.Spend == nil {
			continue
		}
		i := slices.IndexFunc(spends, func(spend contract.Spend) bool { return spend.Model == entry.Spend.Model })
		if i < 0 {
			i, spends = len(spends), append(spends, contract.Spend{Model: entry.Spend.Model})
		}
		spends[i].Usage = spends[i].Usage.Plus(entry.Spend.Usage)
		spends[i].CostUSD += entry.Spend.CostUSD
	}
	return spends
}
