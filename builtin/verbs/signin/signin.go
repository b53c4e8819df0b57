// Package signin has the verbs that store and forget providers' API keys, and sign-ins to providers and MCP servers.
package signin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"indus/dsl"
	"indus/engine/boot"
	"indus/engine/models"
	"indus/engine/models/keys"
)

// In returns the verb signin.
func In() boot.Verb {
	flags := append(accountFlag(), &cli.BoolFlag{Name: "browser", Usage: "get the key through a browser, where the provider offers that"})
	return boot.Verb{Name: "signin", Args: "PROVIDER | --mcp NAME", Usage: "Store an API key, from a hidden prompt or stdin, or sign in through a browser", Flags: flags, Run: signIn}
}

// Out returns the verb signout.
func Out() boot.Verb {
	return boot.Verb{Name: "signout", Args: "PROVIDER | --mcp NAME", Usage: "Forget a stored API key or sign-in", Flags: accountFlag(), Run: signOut}
}

func accountFlag() []cli.Flag {
	return []cli.Flag{&cli.StringFlag{Name: "account", Usage: "the `NAME` of the key, among several for one provider"}}
}

func signIn(ctx context.Context, call *boot.Call) error {
	if call.Flags.String("mcp") != "" {
		return signInToServer(ctx, call)
	}
	if len(call.Args) != 1 {
		return boot.Usagef("signin takes one provider. The key is asked for, or read from stdin, so that no shell history holds it")
	}
	program, err := call.Program(ctx)
	if err != nil {
		return err
	}
	provider := program.Providers.Get(call.Args[0])
	switch {
	case provider == nil:
		return boot.Usage(models.UnknownProvider(program, call.Args[0]))
	case provider.Exec.Set():
		return boot.Usagef("%s is a bridge. Sign in with the program that it runs", provider.Name)
	case provider.UsesTokens():
		return signInForTokens(ctx, call, provider)
	}

	get := readKey
	if call.Flags.Bool("browser") {
		get = keyFromBrowser
	}
	key, err := get(ctx, call, provider)
	if err != nil {
		return err
	}
	if key, err = keys.Clean(key); err != nil {
		return boot.Usagef("nothing was stored: the key %w", err)
	}
	account := call.Flags.String("account")
	if err := keys.Save(call.Dirs, provider.Name, account, key); err != nil {
		return err
	}
	fmt.Fprintf(call.Stdout, "Stored %s in %s.\n", describe(provider.Name, account), keys.Path(call.Dirs))
	if rival := outrankedBy(provider); rival != "" && account == "" {
		call.Warn("%s is set, and comes first. To use the stored key, pass --account %s.", rival, keys.DefaultAccount)
	}
	if _, variable, _ := provider.EnvAddress(os.Getenv); variable != "" {
		call.Warn("a stored key does not go to the address in %s. If this key is for that server, declare the address as the base_url of provider %q before you use it.", variable, provider.Name)
	}
	return nil
}

func outrankedBy(provider *dsl.Provider) string {
	if provider.APIKey.Set() {
		return "the provider's api_key"
	}
	for _, name := range provider.KeyEnv {
		if os.Getenv(name) != "" {
			return name
		}
	}
	return ""
}

// readKey gives up when the context does, and then leaves the terminal as it was.
func readKey(ctx context.Context, call *boot.Call, provider *dsl.Provider) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(call.Stdin, 2*keys.MaxBytes)) }
	if file, ok := call.Stdin.(*os.File); ok && boot.Terminal(file) {
		terminal := int(file.Fd())
		state, err := term.GetState(terminal)
		if err != nil {
			return "", err
		}
		if provider.SignIn != nil {
			fmt.Fprintln(call.Stderr, "To get a key through your browser instead, add --browser.")
		}
		fmt.Fprintf(call.Stderr, "API key for %s (it will not show): ", dsl.Printable(provider.Name))
		defer fmt.Fprintln(call.Stderr)
		defer term.Restore(terminal, state) //nolint:errcheck // nothing more could be done
		read = func() ([]byte, error) { return term.ReadPassword(terminal) }
	}

	var key []byte
	done := make(chan error, 1)
	go func() {
		var err error
		key, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return string(key), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// signOut compiles nothing for a provider, so that a key can outlive its provider's block and still be removed.
func signOut(ctx context.Context, call *boot.Call) error {
	if call.Flags.String("mcp") != "" {
		return signOutOfServer(ctx, call)
	}
	if len(call.Args) != 1 {
		return boot.Usagef("signout takes one provider")
	}
	provider, account := call.Args[0], call.Flags.String("account")
	ring, err := keys.Load(call.Dirs)
	if err != nil {
		return err
	}
	if ring.Key(provider, account) == "" {
		if err := forgetTokens(ctx, call, provider); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return boot.Usagef("%s is not stored. %s", describe(provider, account), inventory(ring))
	}
	if err := keys.Remove(call.Dirs, provider, account); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	fmt.Fprintf(call.Stdout, "Forgot %s.\n", describe(provider, account))
	return nil
}

func describe(provider, account string) string {
	return fmt.Sprintf("the key for %s (account %q)", dsl.Printable(provider), cmp.Or(account, keys.DefaultAccount))
}

func inventory(ring keys.Ring) string {
	var held []string
	for _, provider := range slices.Sorted(maps.Keys(ring)) {
		held = append(held, fmt.Sprintf("%s (%s)", provider, strings.Join(slices.Sorted(maps.Keys(ring[provider])), ", ")))
	}
	if held == nil {
		return "There are no keys"
	}
	return "There are keys for " + strings.Join(held, ", ")
}
