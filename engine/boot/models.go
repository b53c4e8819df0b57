package boot

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"indus/engine"
	"indus/engine/ansi"
	"indus/engine/contract"
)

// listModels creates no file, and starts nothing that the configuration names.
func listModels(ctx context.Context, c Call) error {
	c, err := locateWorkspace(ctx, c)
	if err != nil {
		return err
	}
	program, err := c.Program(ctx)
	if err != nil {
		return err
	}
	catalog := engine.Catalog(program, c.config)
	return printModels(c, catalog.List(ctx, strings.Join(c.Args, " "), true))
}

func printModels(c Call, models []contract.ModelInfo) error {
	if c.Flags.Bool("json") {
		return json.NewEncoder(c.Stdout).Encode(append([]contract.ModelInfo{}, models...))
	}
	if len(models) == 0 {
		c.Warn("no model matches. One that is not listed still works, as PROVIDER/MODEL.")
		return nil
	}
	table := tabwriter.NewWriter(c.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MODEL\tCONTEXT\t$/M IN\t$/M OUT\tREADY")
	for _, model := range models {
		price, ready := "-\t-", "needs a key"
		if model.Price != nil {
			price = fmt.Sprintf("%.2f\t%.2f", model.Price.Input, model.Price.Output)
		}
		if model.Ready {
			ready = "yes"
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", ansi.Clean(model.Name), model.Context, price, ready)
	}
	return table.Flush()
}
